"""From an HTML page to its text. `page.py` takes it through five stages.

1. `load` decodes and parses the page, within limits.
2. `visible` removes what no reader sees, and spells out what markup alone says.
3. `select` pares the page down to its content, by the list of rules in `select/rules.py`.
4. `render` writes that content as Markdown or plain text.
5. `metadata` reads what the page says of itself: its dates, its author, and whether it is the page at all.
"""
