"""The page as a reader sees it: without what is hidden, and with what markup alone says spelt out."""
