"""A crawl's file. Every later release must open what this writes: docs/crawling.md describes the format."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from openclaw_tools.common.errors import ConfigError, OpenClawToolsError
from openclaw_tools.crawl.index import index_rows, match_phrases, text_to_embed
from openclaw_tools.output.shapes import FetchResult

VERSION = 1
SECTIONS_SEARCHED = 200
SECTIONS_READ = 40

_APPLICATION_ID = int.from_bytes(b"claw")
_SCHEMA = (
    """CREATE TABLE addresses (
        id INTEGER PRIMARY KEY,
        url TEXT NOT NULL UNIQUE,
        folder TEXT NOT NULL,  -- of the crawl that found it
        listed INTEGER NOT NULL,  -- 1 for a page that crawls yield
        obeyed_robots INTEGER NOT NULL,
        etag TEXT,
        last_modified TEXT,
        links TEXT NOT NULL,  -- one on each line
        page TEXT,  -- JSON: the attributes of a FetchResult, but for its text
        text TEXT
    )""",
    # It is derived from `addresses`. A section's rowid is its page's id * 65536, plus its number.
    """CREATE VIRTUAL TABLE sections USING fts5(
        title, headings, text, start UNINDEXED, end UNINDEXED,
        tokenize = 'porter unicode61 remove_diacritics 2'
    )""",
    "INSERT INTO sections (sections, rank) VALUES ('automerge', 16)",  # at 4, merging is a fifth of its cost
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_SECTIONS_PER_PAGE = 65536
_OF_ONE_CALL = ("usage", "first_cost", "took_ms", "cached")
_PAGE_FIELDS = sorted({field.name for field in fields(FetchResult)} - {"text", *_OF_ONE_CALL})
_BUSY_S = 30
_HOW_TO_MAKE_ONE = "Make one with `openclaw-tools crawl URL --store FILE`, or web.crawl(url, store=FILE)."


@dataclass(frozen=True)
class Record:
    """What was at an address: a page, or only links, as with a redirect, a sitemap or `noindex`.

    Attributes:
        listed: Whether crawls yield the page. They do not if it is a copy of another.
        obeyed_robots: Whether `noindex` and `nofollow` were applied to it.
    """

    url: str
    links: Sequence[str] = ()
    page: FetchResult | None = None
    etag: str | None = None
    last_modified: str | None = None
    listed: bool = False
    obeyed_robots: bool = True

    @cached_property
    def digest(self) -> bytes:
        """Equal for pages that say the same."""
        content = f"{self.page.title}\n{self.page.text}" if self.page else ""
        return hashlib.sha256(content.encode(errors="replace")).digest()


SectionScores = dict[tuple[int, int], float]
"""The scores of some sections of a page, by their start and end, best first."""


class Hit(NamedTuple):
    """A page that matches a query, and its sections that do so."""

    page: FetchResult
    sections: SectionScores


class SiteStore:
    """A SQLite file of records. Its methods block, and each has a connection of its own.

    Raises `ConfigError` if the file is not a crawl's, or is missing and not to be created.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        if not (isinstance(path, str | os.PathLike) and os.fspath(path)):
            raise ConfigError('store must be the path of a file, such as "docs.db".')
        self.path = Path(path).expanduser().absolute()
        try:
            if create:
                self._create()
            elif not self.path.exists():
                raise ConfigError(f"There is no crawl at {self.path}. {_HOW_TO_MAKE_ONE}")
            self._check_format()
        except (sqlite3.Error, OSError) as error:
            problem = f"{self.path} cannot be opened as a crawl ({error})."
            raise ConfigError(f"{problem} {_HOW_TO_MAKE_ONE}") from None

    def urls(self, part: str) -> dict[str, bool]:
        """The addresses that have a record and hold this text, and whether each is listed."""
        with self.transaction() as database:
            return dict(database.execute("SELECT url, listed FROM addresses WHERE instr(url, ?)", [part]))

    def found_under(self, folder: str) -> dict[str, bool]:
        """The addresses that crawls of a folder or its subfolders found, and whether each is listed."""
        with self.transaction() as database:
            select = "SELECT url, listed FROM addresses WHERE instr(folder, ?) = 1 ORDER BY id"
            return dict(database.execute(select, [folder]))

    def get(self, url: str) -> Record | None:
        with self.transaction() as database:
            return _get(database, url)

    def put(self, records: Sequence[Record], folder: str) -> None:
        with self.transaction(writing=True) as database:
            for record in records:
                _put(database, record, folder)

    def remove(self, urls: Sequence[str]) -> None:
        with self.transaction(writing=True) as database:
            for url in urls:
                for (id,) in database.execute("SELECT id FROM addresses WHERE url = ?", [url]).fetchall():
                    _unindex(database, id)
                    database.execute("DELETE FROM addresses WHERE id = ?", [id])

    def search(self, query: str) -> dict[int, float]:
        """The BM25 scores of the best sections, by their ids, best first."""
        if not (phrases := match_phrases(query)):
            return {}
        select = (
            "SELECT rowid, -bm25(sections, 0.5, 0.5, 1) AS score FROM sections"
            " WHERE sections MATCH ? ORDER BY score DESC LIMIT ?"
        )
        with self.transaction() as database:
            return dict(database.execute(select, [" OR ".join(phrases), SECTIONS_SEARCHED]))

    def hits(self, scores: Mapping[int, float], count: int) -> list[Hit]:
        """The pages of the best few dozen of these sections, or if those are too few, `count` pages."""
        select_span = "SELECT start, end FROM sections WHERE rowid = ?"
        select_page = "SELECT page, text FROM addresses WHERE id = ?"
        hits: dict[int, Hit] = {}
        with self.transaction() as database:
            for place, (section, score) in enumerate(scores.items()):
                id = section // _SECTIONS_PER_PAGE
                is_wanted = id in hits or place < SECTIONS_READ or len(hits) < count
                # There is no span if a crawl has just removed the section.
                if is_wanted and (span := database.execute(select_span, [section]).fetchone()):
                    if id not in hits:
                        hits[id] = Hit(_page(*database.execute(select_page, [id]).fetchone()), {})
                    hits[id].sections[span] = score
        return list(hits.values())

    def revision(self) -> object:
        """A value that changes whenever the index does: FTS5's record of its own structure."""
        with self.transaction() as database:
            return database.execute("SELECT block FROM sections_data WHERE id = 10").fetchone()

    def section_texts(self) -> Iterator[tuple[int, str]]:
        """The id of each section, in order, with what an embedding model is given of it."""
        pages = "SELECT id, page, text FROM addresses WHERE listed ORDER BY id"
        sections = (
            "SELECT rowid, headings, start, end FROM sections WHERE rowid BETWEEN ? AND ? ORDER BY rowid"
        )
        with self.transaction() as database:
            for id, details, text in database.execute(pages):
                title = json.loads(details)["title"]
                for section, headings, start, end in database.execute(sections, _section_ids(id)):
                    yield section, text_to_embed(title, headings, text[start:end])

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as database, database:
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
        except sqlite3.Error as error:
            raise OpenClawToolsError(f"The crawl's file {self.path} failed: {error}.") from error

    def _create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not (self.path.exists() and self.path.stat().st_size):
            self.path.touch(mode=0o600)
            if self.path.is_file():
                self.path.chmod(0o600)  # it may come to hold signed-in pages
        with closing(self._connect()) as database, database:
            database.execute("BEGIN IMMEDIATE")  # several workers may start at once
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)

    def _check_format(self) -> None:
        with closing(self._connect()) as database:
            [kind] = database.execute("PRAGMA application_id").fetchone()
            [version] = database.execute("PRAGMA user_version").fetchone()
        if kind != _APPLICATION_ID:
            raise ConfigError(f"{self.path} is not the file of a crawl. {_HOW_TO_MAKE_ONE}")
        if version > VERSION:
            raise ConfigError(f"{self.path} is in format {version}, which needs a newer openclaw-tools.")

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?mode=rw"  # which opens a protected file too, and makes no new one
        return sqlite3.connect(uri, uri=True, timeout=_BUSY_S, isolation_level=None)


def _get(database: sqlite3.Connection, url: str) -> Record | None:
    select = (
        "SELECT links, page, text, etag, last_modified, listed, obeyed_robots FROM addresses WHERE url = ?"
    )
    if not (row := database.execute(select, [url]).fetchone()):
        return None
    links, details, text, etag, last_modified, listed, obeyed_robots = row
    page = _page(details, text) if details else None
    return Record(url, links.split(), page, etag, last_modified, bool(listed), bool(obeyed_robots))


def _put(database: sqlite3.Connection, record: Record, folder: str) -> None:
    page = record.page
    before = database.execute("SELECT id FROM addresses WHERE url = ?", [record.url]).fetchone()
    is_indexed = before and record.listed and _is_indexed(database, before[0], page)
    columns = ("listed", "obeyed_robots", "etag", "last_modified", "links", "page", "text")
    written = database.execute(
        f"INSERT INTO addresses (url, folder, {', '.join(columns)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        f" ON CONFLICT (url) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}",
        [
            *(record.url, folder, record.listed, record.obeyed_robots, record.etag, record.last_modified),
            "\n".join(record.links),
            page and json.dumps({name: getattr(page, name) for name in _PAGE_FIELDS}),
            page and page.text,
        ],
    )
    if is_indexed:
        return
    id = cast(int, before[0] if before else written.lastrowid)
    if before:
        _unindex(database, id)
    if page and record.listed:
        first, last = _section_ids(id)
        database.executemany(
            "INSERT INTO sections (rowid, title, headings, text, start, end) VALUES (?, ?, ?, ?, ?, ?)",
            ((section, *row) for section, row in zip(range(first, last + 1), index_rows(page), strict=False)),
        )


def _is_indexed(database: sqlite3.Connection, id: int, page: FetchResult | None) -> bool:
    """Whether the index has this page as it is, so that only its validators or links are new."""
    select = "SELECT page FROM addresses WHERE id = ? AND listed AND text = ?"
    row = page and database.execute(select, [id, page.text]).fetchone()
    return bool(page and row and json.loads(row[0])["title"] == page.title)


def _unindex(database: sqlite3.Connection, id: int) -> None:
    database.execute("DELETE FROM sections WHERE rowid BETWEEN ? AND ?", _section_ids(id))


def _section_ids(id: int) -> tuple[int, int]:
    """The first and the last that the sections of a page may have."""
    return id * _SECTIONS_PER_PAGE, (id + 1) * _SECTIONS_PER_PAGE - 1


def _page(details: str, text: str) -> FetchResult:
    known = {name: value for name, value in json.loads(details).items() if name in _PAGE_FIELDS}
    known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
    return FetchResult(**known, text=text, cached=True)
