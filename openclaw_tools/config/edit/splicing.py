"""Change one value in JSON5 text, and leave every comment and all other text as it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from openclaw_tools.config.parsing import parse
from openclaw_tools.config.tree import KeyPath

_BARE_KEY = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
_REST_OF_LINE = re.compile(r"(?:[ \t]*/\*(?:(?!\*/).)*\*/)*(?:[ \t]*//[^\n\r\u2028\u2029]*)?")
_BLANK_REST = re.compile(r"[ \t]*(?:\r\n?|\n)")
_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\n\r\u2028\u2029]* | /\*.*?\*/ )
    | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'
    | [{}\[\]:,]
    | [^\s\ufeff{}\[\]:,/"']+
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class _Value:
    start: int
    end: int
    members: list["_Member"] | None = None
    """None for anything but an object."""

    def member(self, key: str) -> "_Member | None":
        """The last member with a key, which is the one that counts."""
        return next((member for member in reversed(self.members or []) if member.key == key), None)


@dataclass
class _Member:
    key: str
    start: int
    value: _Value = field(repr=False)
    comma: int | None = None
    """Where the comma that follows it is."""


def put(text: str, path: KeyPath, value: Any) -> str:
    if (node := _outline(text)) is None:
        newline = _newline(text)
        return put(f"{text}{newline * bool(text.strip())}{{}}{newline}", path, value)
    style = _Style.of(text, node)
    while path and (member := node.member(path[0])):
        node, path = member.value, path[1:]
    if path and node.members is not None:
        return _insert(text, node, path[0], _nested(path[1:], value), style)
    indent = _indent_at(text, node.start)
    kept = "".join(comment + style.newline + indent for comment in comments(text[node.start : node.end]))
    return text[: node.start] + kept + style.value(_nested(path, value), indent) + text[node.end :]


def remove(text: str, path: KeyPath) -> str:
    """The text without a key or any duplicate of it, which would otherwise come into force."""
    while True:
        parent = _outline(text)
        for key in path[:-1]:
            parent = member.value if parent and (member := parent.member(key)) else None
        if not (parent and (member := parent.member(path[-1]))):
            return text
        text = _cut(text, parent, member)


@dataclass(frozen=True)
class _Style:
    """How the file is written. One that is plain JSON stays plain JSON."""

    newline: str
    step: str
    bare_keys: bool

    @staticmethod
    def of(text: str, root: _Value) -> "_Style":
        if not root.members:
            return _Style(_newline(text), "  ", bare_keys=False)
        start = root.members[0].start
        return _Style(_newline(text), _indent_at(text, start) or "  ", text[start] not in "\"'")

    def member(self, key: str, value: Any, indent: str) -> str:
        name = key if self.bare_keys and _BARE_KEY.fullmatch(key) else self.value(key, indent)
        return f"{name}: {self.value(value, indent)}"

    def value(self, value: Any, indent: str) -> str:
        if not (isinstance(value, dict) and value):
            return json.dumps(value, ensure_ascii=False)
        inner = indent + self.step
        members = (self.newline + inner + self.member(key, item, inner) for key, item in value.items())
        return "{" + ",".join(members) + self.newline + indent + "}"


def _insert(text: str, parent: _Value, key: str, value: Any, style: _Style) -> str:
    outer = _indent_at(text, parent.start)
    last = parent.members[-1] if parent.members else None
    own_line = last and not _line_before(text, last.start).strip()
    indent = _indent_at(text, last.start) if last and own_line else outer + style.step
    after = parent.start + 1 if last is None else last.value.end if last.comma is None else last.comma + 1
    rest = _REST_OF_LINE.match(text, after)  # a comment there belongs to what comes before it
    at = rest.end() if rest else after
    new = style.newline + indent + style.member(key, value, indent) + "," * bool(last and last.comma)
    tail = text[at:]
    if not text[at : parent.end - 1].strip(" \t"):
        tail = style.newline + outer + text[parent.end - 1 :]
    return text[:after] + "," * bool(last and not last.comma) + text[after:at] + new + tail


def _cut(text: str, parent: _Value, member: _Member) -> str:
    start, end = member.start, member.comma + 1 if member.comma else member.value.end
    indent, newline = _indent_at(text, start), _newline(text)
    kept = "".join(comment + newline + indent for comment in comments(text[start:end]))
    head, tail = text[:start] + kept, text[end:].lstrip(" \t")
    if (blank := _BLANK_REST.match(tail)) and not (lead := _line_before(head, len(head))).strip():
        head, tail = head.removesuffix(lead), tail[blank.end() :]
    earlier = [other.comma for other in parent.members or () if other.start < start]
    if not member.comma and earlier and (comma := earlier[-1]):  # JSON has no trailing comma
        head = head[:comma] + head[comma + 1 :]
    return head + tail


def _nested(path: KeyPath, value: Any) -> Any:
    return reduce(lambda inner, key: {key: inner}, reversed(path), value)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _line_before(text: str, position: int) -> str:
    return text[max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1 : position]


def _indent_at(text: str, position: int) -> str:
    line = _line_before(text, position)
    return line.removesuffix(line.lstrip(" \t"))


def _outline(text: str) -> _Value | None:
    """Where the values of valid JSON5 are, or None if it holds only white space and comments."""
    tokens = (token for token in _TOKEN.finditer(text) if not token["comment"])
    first = next(tokens, None)
    return first and _value(first, tokens)


def comments(text: str) -> list[str]:
    """The comments in a whole text, or in a stretch that starts and ends between tokens."""
    return [token[0] for token in _TOKEN.finditer(text) if token["comment"]]


def _value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Value:
    if first[0] not in ("{", "["):
        return _Value(*first.span())
    members: list[_Member] = []
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            if members:
                members[-1].comma = token.start()
        elif first[0] == "[":
            _value(token, tokens)
        else:
            [key] = parse(f"{{{token[0]}:0}}", "a key")
            next(tokens)  # the colon
            members.append(_Member(key, token.start(), _value(next(tokens), tokens)))
    return _Value(first.start(), token.end(), members if first[0] == "{" else None)
