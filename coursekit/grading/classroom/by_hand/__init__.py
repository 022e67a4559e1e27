"""`coursekit mark`: a page on this machine for marking written answers and figures."""
