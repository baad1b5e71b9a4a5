"""Reading a whole site, keeping it in a file, and searching that file.

`crawl.py` is what a caller iterates. `walk.py` decides what is asked for and what that means for the store,
and `visits.py` asks for one address, through the same path as a fetch.
"""
