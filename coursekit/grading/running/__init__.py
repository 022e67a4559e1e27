"""Running a paper, in this process or a confined one. Only plain data crosses over."""
