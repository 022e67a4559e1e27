"""Who is in the class, what each of them handed in, and when."""
