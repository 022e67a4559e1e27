"""From a submitted file to its statements, and what they say. Nothing here runs them."""
