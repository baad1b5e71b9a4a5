"""`evaluate`: several ways to search, tried on the same questions."""
