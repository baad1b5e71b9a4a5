"""The sources of a run, and the check of an answer against them."""
