"""What a page says of itself: its dates and author, where it leads, and whether it is the page at all."""
