"""The rules that pare a page down to its content, in the order in which they run."""

from collections.abc import Callable, Set
from typing import NamedTuple

from openclaw_tools.extraction.html.select import answers, articles, boilerplate, frame, notes, surroundings
from openclaw_tools.extraction.html.select.draft import Draft
from openclaw_tools.extraction.html.select.hints import Genre


def _always(draft: Draft) -> bool:
    return True


def _in_thread(draft: Draft) -> bool:
    return draft.is_thread


def _outside_thread(draft: Draft) -> bool:
    return not draft.is_thread


def _undated(draft: Draft) -> bool:
    """Tell whether the page is of no stated kind: a listing, a manual, a product or a front page."""
    return draft.genre is Genre.OTHER


def _in_article(draft: Draft) -> bool:
    return draft.article is not None


class Rule(NamedTuple):
    """One step of selection, and the pages that it is for. It goes by the name of its function."""

    apply: Callable[[Draft], None]
    is_for: Callable[[Draft], bool] = _always


RULES = (
    # Before the page is measured.
    Rule(answers.label_answers, _in_thread),
    Rule(frame.drop_controls),
    # What stays, whatever the markup calls it.
    Rule(boilerplate.keep_parts, _undated),
    Rule(boilerplate.keep_story),
    Rule(boilerplate.keep_byline, _outside_thread),
    Rule(boilerplate.keep_data_tables),
    Rule(boilerplate.keep_filtered_listing, _undated),
    Rule(boilerplate.keep_details, _undated),
    Rule(boilerplate.keep_cards, _undated),
    # What the markup calls boilerplate.
    Rule(boilerplate.drop_furniture),
    Rule(boilerplate.drop_signatures, _in_thread),
    Rule(boilerplate.drop_bylines, _outside_thread),
    Rule(boilerplate.drop_comments, _outside_thread),
    # What news sites and blogs set around an article.
    Rule(articles.drop_outlying_clutter, _in_article),
    Rule(articles.drop_other_articles, _in_article),
    Rule(articles.drop_teasers, _in_article),
    Rule(articles.drop_repeated_headlines, _in_article),
    Rule(articles.drop_captions, _in_article),
    Rule(articles.drop_preamble, _in_article),
    Rule(articles.drop_trailers, _in_article),
    # What is left around the text.
    Rule(surroundings.drop_surroundings),
    Rule(surroundings.drop_link_lists),
    Rule(articles.drop_closing_labels, _in_article),
    Rule(notes.restore_notes),
)
# The site's frame goes before all else, even hidden text, since it is much of the tree that each step walks.
SITE_FRAME = frame.drop_site_frame.__name__
RULE_NAMES = (SITE_FRAME, *(rule.apply.__name__ for rule in RULES))


def apply_rules(draft: Draft, skip: Set[str]) -> None:
    """Run the rules that are for this kind of page, except those that `skip` names."""
    for rule in RULES:
        if rule.apply.__name__ not in skip and rule.is_for(draft):
            rule.apply(draft)
