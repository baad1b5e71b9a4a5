"""The sources of a run, and the check of an answer against them.

`sources` gathers what the tools returned into one `Citation` a page. `answers` then checks an answer:

1. `markdown` finds its blocks, links and code.
2. `addresses` finds the page that each link and bare address leads to.
3. `references` finds the numbers that the model wrote, and its own list of sources.
4. `numbering` puts our numbers in their place.
5. `claims` gives each citation its sentence, with `quotes` and `figures` from the source's text.
"""
