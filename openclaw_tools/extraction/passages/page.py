"""A page as passages, and what has to be shown with each."""

from collections.abc import Mapping
from operator import attrgetter

from openclaw_tools.extraction.passages.reduction import ReducedText, Span
from openclaw_tools.extraction.passages.splitting import Passage, split
from openclaw_tools.extraction.passages.terms import letters

_MAX_LABEL_RUN = 24
_MAX_LABEL_RUN_CHARS = 600

Place = tuple[int, int]  # the index of a page, and of a passage in it


class SplitPage:
    """The passages of a page's reduced text.

    Attributes:
        section_scores: What an index gave each of the page's sections, by its start in the original text.
        context: The indexes of the headings and labels. They are never ranked on their own.
        repeats_title: Whether the first passage is only the title, which the reader is shown anyway.
    """

    def __init__(self, reduced: ReducedText, title: str, sections: Mapping[Span, float]) -> None:
        self.reduced = reduced
        self.text = reduced.text
        self.title = title
        self.section_scores = {start: score for (start, _), score in sections.items()}
        self.passages = split(self.text)
        self.texts = list(map(self.text_of, self.passages))
        self.context = {index for passage in self.passages for index in (*passage.headings, *passage.labels)}
        has_heading = bool(title) and 0 in self.context and self.passages[0].heading_level == 1
        self.repeats_title = has_heading and letters(self.texts[0]) in letters(title)

    def text_of(self, passage: Passage) -> str:
        return self.text[passage.start : passage.end]

    def searchable(self) -> list[str]:
        """Return the text of each passage, after the lead-in of its list and the names of its columns."""
        texts = []
        for passage, text in zip(self.passages, self.texts, strict=True):
            if passage.frame:
                text = passage.frame.opening + text
            if passage.lead_ins and not passage.labels:  # a label is scored with its passage anyway
                text = "\n".join([*map(self.text_of, passage.lead_ins), text])
            texts.append(text)
        return texts

    def context_of(self, index: int) -> list[Passage]:
        """Return the headings, lead-ins and labels of a passage, with their page markers, in page order."""
        passage = self.passages[index]
        indexes = {*passage.headings, *passage.labels}
        if passage.introduces and not passage.labels and index and self._is_label(index - 1):
            indexes.add(index - 1)  # in a run of short lines, this one may be the value of the last
        if self.repeats_title:
            indexes.discard(0)
        context = {self.passages[other] for other in indexes}
        firsts = (self.passages[other.headings[0]] for other in context if other.headings)
        markers = {first for first in firsts if first.is_page_marker}
        return sorted({*context, *markers, *passage.lead_ins}, key=attrgetter("start", "end"))

    def _is_label(self, index: int) -> bool:
        return self.passages[index].introduces and not self.passages[index].heading_level

    def content_of(self, index: int) -> list[Passage]:
        """Return a passage, and what it introduces if it is a lead-in or one of many labels."""
        content = [self.passages[index]]
        for passage in self.passages[index + 1 : index + 1 + _MAX_LABEL_RUN]:
            too_far = passage.start - content[0].end > _MAX_LABEL_RUN_CHARS
            if not content[-1].introduces or passage.heading_level or too_far:
                break
            content.append(passage)
        return content

    def for_reranker(self, index: int) -> str:
        """Return a passage after the title, its nearest heading and its labels or lead-ins."""
        passage = self.passages[index]
        heading = self.texts[passage.headings[-1]].partition("\n")[0] if passage.headings else ""
        columns = passage.frame.opening.partition("\n")[0] if passage.frame and not passage.is_code else ""
        titles = dict.fromkeys([self.title, heading.strip("# \r")])
        labels = [self.texts[label] for label in passage.labels] or map(self.text_of, passage.lead_ins)
        return "\n".join(
            filter(None, [*titles, *labels, columns, *map(self.text_of, self.content_of(index))])
        )
