"""The folder of results: the record of a class, and everything that is made from it."""
