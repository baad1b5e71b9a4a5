"""A browser that runs a page's scripts, and has no network of its own. `fetch/rendering.py` answers it."""
