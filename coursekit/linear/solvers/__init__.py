"""What `solver="auto"` uses. The book does not teach these methods. Start with `dispatch`."""
