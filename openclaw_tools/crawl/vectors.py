"""Finding sections by their meaning, with the developer's embedding model."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from openclaw_tools.call.batch import progress_bar
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.crawl.index import count_words
from openclaw_tools.crawl.store import SECTIONS_SEARCHED, SiteStore

Matrix = NDArray[np.float32]

# Made on first use. A vector goes by the digest of its text, so it outlasts an edit elsewhere on its page.
_TABLES = (
    "CREATE TABLE IF NOT EXISTS models (id INTEGER PRIMARY KEY, probe BLOB NOT NULL)",
    """CREATE TABLE IF NOT EXISTS vectors (
        model INTEGER NOT NULL, digest BLOB NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (model, digest)
    )""",
)
_BATCH = 64
_STORED_AS = np.dtype("<f2")
# A function has no name to go by, so a model is known by what it makes of this text.
_PROBE = "Which model made this vector? 0123456789"
_SAME_MODEL = 0.99  # the cosine; hosted and quantized models vary a little from call to call
# A section gets BM25 points for each standard deviation by which it is closer to the query than the mean:
# one for each word of the query, up to this. So a lone name or error code is still found by its letters.
_MEANING_WEIGHT = 8


class _Loaded(NamedTuple):
    revision: object
    sections: NDArray[np.int64]
    vectors: Matrix


class Vectors:
    """A vector for each section of a store. The file keeps them, so that no text is embedded twice.

    Its methods block.
    """

    def __init__(self, store: SiteStore, embed: Callable[[list[str]], Iterable[Any]]) -> None:
        self._store = store
        self._function = embed
        [probe] = self._embed([_PROBE])
        self._model = _model_id(store, probe)
        self._loaded = _Loaded(None, np.empty(0, np.int64), np.empty((0, len(probe)), np.float32))

    def refresh(self, progress: bool | None = False) -> None:
        """Embed the sections that crawls have added, and load all, unless the file is as it was."""
        store, model = self._store, self._model
        if (revision := store.revision()) == self._loaded.revision:
            return
        texts = dict(store.section_texts())
        digests = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts.values()]
        with store.transaction() as database:
            kept = dict(database.execute("SELECT digest, vector FROM vectors WHERE model = ?", [model]))
        missing = {key: text for key, text in zip(digests, texts.values(), strict=True) if key not in kept}
        if missing:
            kept |= self._add(missing, progress)
        if unused := [(model, digest) for digest in kept.keys() - digests]:
            with store.transaction(writing=True) as database:
                database.executemany("DELETE FROM vectors WHERE model = ? AND digest = ?", unused)
        vectors = _decode(b"".join(map(kept.__getitem__, digests))).reshape(-1, self._loaded.vectors.shape[1])
        self._loaded = _Loaded(revision, np.fromiter(texts, np.int64), vectors)

    def blend(self, query: str, by_words: Mapping[int, float]) -> dict[int, float]:
        """The best sections by their BM25 scores and their closeness to the query together, best first."""
        _, sections, vectors = self._loaded
        if not sections.size:
            return dict(by_words)
        # Not `@`, whose threads spin for longer than the work takes.
        closeness = np.einsum("ij,j", vectors, self._embed([query])[0])
        weight = min(count_words(query), _MEANING_WEIGHT) if by_words else _MEANING_WEIGHT
        points = weight * (closeness - closeness.mean()) / (closeness.std() or 1)
        # A section that is not among the best by its words may be just below the last of them.
        floor = min(by_words.values()) if len(by_words) == SECTIONS_SEARCHED else 0
        places = np.searchsorted(sections, list(by_words)).clip(max=len(sections) - 1)
        points[places] += np.array(list(by_words.values()), np.float32) - floor
        return {int(sections[at]): float(points[at]) for at in np.argsort(-points)[:SECTIONS_SEARCHED]}

    def _add(self, texts: Mapping[bytes, str], progress: bool | None) -> dict[bytes, bytes]:
        """Embed texts, and store each batch as it comes, so that an interruption loses little."""
        added: dict[bytes, bytes] = {}
        digests = sorted(texts, key=lambda digest: len(texts[digest]))  # a model pads a batch to its longest
        with progress_bar(len(digests), "section", progress) as bar:
            for start in range(0, len(digests), _BATCH):
                batch = digests[start : start + _BATCH]
                vectors = self._embed([texts[digest] for digest in batch])
                encoded = dict(zip(batch, map(_encode, vectors), strict=True))
                with self._store.transaction(writing=True) as database:
                    database.executemany(
                        f"REPLACE INTO vectors VALUES ({self._model}, ?, ?)", encoded.items()
                    )
                added |= encoded
                bar.update(len(batch))
        return added

    def _embed(self, texts: list[str]) -> Matrix:
        """A row of length 1 for each text."""
        answer = self._function(list(texts))
        try:
            vectors = np.array(list(answer), np.float32)
        except (TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ConfigError("embed must return a list of numbers for each text, as embed_documents does.")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors /= np.where(lengths, lengths, 1)
        return vectors


def _model_id(store: SiteStore, probe: Matrix) -> int:
    """The id under which the file keeps the vectors of the model that made `probe`."""
    with store.transaction(writing=os.access(store.path, os.W_OK)) as database:
        for statement in _TABLES:
            database.execute(statement)
        for model, other in database.execute("SELECT id, probe FROM models").fetchall():
            if _are_alike(probe, _decode(other)):
                return int(model)
        return cast(
            int, database.execute("INSERT INTO models (probe) VALUES (?)", [_encode(probe)]).lastrowid
        )


def _are_alike(one: Matrix, other: Matrix) -> bool:
    return one.shape == other.shape and bool(one @ other > _SAME_MODEL or np.allclose(one, other))


def _encode(vector: Matrix) -> bytes:
    return vector.astype(_STORED_AS).tobytes()


def _decode(stored: bytes) -> Matrix:
    return np.frombuffer(stored, _STORED_AS).astype(np.float32)
