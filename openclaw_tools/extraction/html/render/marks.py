"""Marks that travel through the renderer in the text. Unicode sets these aside for such use."""

ANCHOR = "\ufdd0"  # on both sides of an anchor's number
NOT_BLANK = "\ufdd1"  # keeps the white space around it from being collapsed
CELL_BREAK = "\ufdd2"  # ends a line inside a table's cell
