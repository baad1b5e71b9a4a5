"""Which part of a page is its content."""

from turbohtml import Element


def select_content(body: Element) -> Element:
    """Return the content of `body`, which is changed on the way."""
    root = body.select_one("main") or body
    return root.remove("nav, footer, aside, button, select")
