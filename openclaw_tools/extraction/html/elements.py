"""The kinds of element that several steps of extraction look for."""

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
RUNNING_TEXT_TAGS = frozenset({"p", "pre", "dl", "ul", "ol", "table", "blockquote"})

# Selectors.
HEADING = f":is({', '.join(HEADING_TAGS)})"
MAIN = "main, [role=main]"
ARTICLE_BODY = "[itemprop=articleBody]"
DATA = "li + li, tr + tr, dd"
