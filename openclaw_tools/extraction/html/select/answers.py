"""Votes and accepted marks, without which a wrong answer reads like the right one."""

import re

from turbohtml import Element, Text

from openclaw_tools.extraction.html.select.draft import Draft

_SCORES = "[itemprop=upvoteCount], [class*=vote-count], [class*=vote-score]"
_ACCEPTED = "[itemprop~=acceptedAnswer], .accepted-answer"
_POSTS = f"{_ACCEPTED}, [itemprop~=suggestedAnswer], .answer, .question, [itemprop~=comment], .comment"
_SCORE = re.compile(r"[-+−]?\d[\d,.]{0,8}[kK]?")


def label_answers(draft: Draft) -> None:
    """Start each question and answer with its score, and say which answer was accepted."""
    labels = {answer: ["Accepted answer."] for answer in draft.body.select(_ACCEPTED)}
    scored = set()
    for count in draft.body.select(_SCORES):
        score, post = count.text.strip(), count.closest(_POSTS)
        if (
            post
            and post not in scored
            and _SCORE.fullmatch(score)
            and not post.matches("[itemprop~=comment], .comment")
        ):
            scored.add(post)
            labels.setdefault(post, []).append(f"Score: {score}")
            count.clear()
    for post, words in labels.items():
        post.insert(0, Element("p", children=[Text(" ".join(words))]))
