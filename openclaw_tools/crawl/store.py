"""A crawl's file. Every later release must open what this writes: docs/crawling.md describes the format."""

import hashlib
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from openclaw_tools.common.errors import ConfigError, OpenClawToolsError
from openclaw_tools.crawl.index import index_rows, match_phrases
from openclaw_tools.output.shapes import FetchResult

VERSION = 1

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
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_SECTIONS_PER_PAGE = 65536
_OF_ONE_CALL = ("usage", "first_cost", "took_ms", "cached")
_PAGE_FIELDS = {field.name for field in fields(FetchResult)} - {"text", *_OF_ONE_CALL}
_BUSY_S = 30
_SECTIONS_SEARCHED = 200
_SECTIONS_READ = 40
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
"""The BM25 scores of some sections of a page, by their start and end."""


class Hit(NamedTuple):
    """A page that matches a query, and its sections that do so best."""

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

    def urls(self, part: str) -> set[str]:
        """The addresses that have a record, and hold this text."""
        with self._transaction() as database:
            rows = database.execute("SELECT url FROM addresses WHERE instr(url, ?)", [part])
            return {url for (url,) in rows}

    def found_under(self, folder: str) -> dict[str, bool]:
        """The addresses that crawls of a folder or its subfolders found, and whether each is listed."""
        with self._transaction() as database:
            select = "SELECT url, listed FROM addresses WHERE instr(folder, ?) = 1 ORDER BY id"
            return dict(database.execute(select, [folder]))

    def get(self, url: str) -> Record | None:
        with self._transaction() as database:
            return _get(database, url)

    def put(self, records: Sequence[Record], folder: str) -> None:
        with self._transaction(writing=True) as database:
            for record in records:
                _put(database, record, folder)

    def remove(self, urls: Sequence[str]) -> None:
        with self._transaction(writing=True) as database:
            for url in urls:
                _unindex(database, url)
                database.execute("DELETE FROM addresses WHERE url = ?", [url])

    def search(self, query: str, count: int) -> list[Hit]:
        """The pages that have the best few dozen sections, or if those are too few, `count` pages."""
        with self._transaction() as database:
            best: dict[int, SectionScores] = defaultdict(dict)
            for place, (page, span, score) in enumerate(_ranked(database, query, _SECTIONS_SEARCHED)):
                if place < _SECTIONS_READ or (page not in best and len(best) < count):
                    best[page][span] = score
            select = "SELECT page, text FROM addresses WHERE id = ?"
            return [Hit(_page(*database.execute(select, [page]).fetchone()), best[page]) for page in best]

    def best_sections(self, query: str, pages: Sequence[FetchResult]) -> dict[str, SectionScores]:
        """Those of some pages, by URL. A page whose text is not the stored one has none."""
        with self._transaction() as database:
            select = "SELECT id, url FROM addresses WHERE url = ? AND text = ?"
            urls = dict(row for page in pages for row in database.execute(select, [page.url, page.text]))
            among = f"rowid / {_SECTIONS_PER_PAGE} IN ({', '.join(map(str, urls))})"
            best: dict[str, SectionScores] = defaultdict(dict)
            for place, (page, span, score) in enumerate(_ranked(database, query, _SECTIONS_SEARCHED, among)):
                if place < _SECTIONS_READ or urls[page] not in best:
                    best[urls[page]][span] = score
            return dict(best)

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

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as database, database:
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
        except sqlite3.Error as error:
            raise OpenClawToolsError(f"The crawl's file {self.path} failed: {error}.") from error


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
    page, before = record.page, _get(database, record.url)
    is_indexed = before and before.listed and record.listed and before.digest == record.digest
    if before and not is_indexed:
        _unindex(database, record.url)
    columns = ("listed", "obeyed_robots", "etag", "last_modified", "links", "page", "text")
    database.execute(
        f"INSERT INTO addresses (url, folder, {', '.join(columns)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        f" ON CONFLICT (url) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}",
        [
            *(record.url, folder, record.listed, record.obeyed_robots, record.etag, record.last_modified),
            "\n".join(record.links),
            page and json.dumps({name: getattr(page, name) for name in sorted(_PAGE_FIELDS)}),
            page and page.text,
        ],
    )
    if page and record.listed and not is_indexed:
        database.executemany(
            "INSERT INTO sections (rowid, title, headings, text, start, end) VALUES (?, ?, ?, ?, ?, ?)",
            (
                (rowid, *row)
                for rowid, row in zip(_rowids(database, record.url), index_rows(page), strict=False)
            ),
        )


def _unindex(database: sqlite3.Connection, url: str) -> None:
    rowids = _rowids(database, url)
    database.execute("DELETE FROM sections WHERE rowid >= ? AND rowid < ?", [rowids.start, rowids.stop])


def _rowids(database: sqlite3.Connection, url: str) -> range:
    """Those that the sections of a page may have."""
    row = database.execute("SELECT id FROM addresses WHERE url = ?", [url]).fetchone()
    return range(row[0] * _SECTIONS_PER_PAGE, (row[0] + 1) * _SECTIONS_PER_PAGE) if row else range(0)


def _ranked(
    database: sqlite3.Connection, query: str, limit: int, condition: str = "1"
) -> Iterator[tuple[int, tuple[int, int], float]]:
    """The page's id, the start and end, and the score of each matching section, best first."""
    if not (phrases := match_phrases(query)):
        return
    select = (
        "SELECT rowid, -bm25(sections, 3, 3, 1) AS score FROM sections"
        f" WHERE sections MATCH ? AND {condition} ORDER BY score DESC LIMIT ?"
    )
    for rowid, score in database.execute(select, [" OR ".join(phrases), limit]):
        # Asked for apart, or the row of every section that matches would be read.
        span = database.execute("SELECT start, end FROM sections WHERE rowid = ?", [rowid]).fetchone()
        yield rowid // _SECTIONS_PER_PAGE, span, score


def _page(details: str, text: str) -> FetchResult:
    known = {name: value for name, value in json.loads(details).items() if name in _PAGE_FIELDS}
    known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
    return FetchResult(**known, text=text, cached=True)
