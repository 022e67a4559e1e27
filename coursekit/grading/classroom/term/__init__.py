"""A whole term: the totals of several assignments."""
