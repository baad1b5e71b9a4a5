"""Which addresses a crawl is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

_NEVER_A_PAGE = re.compile(
    r"\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|webm|og[gv]|wav|flac|woff2?|[ot]tf"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar|whl|jar|deb|rpm|dmg|exe|msi|iso|apk|wasm|epub|css|min\.js)$"
    r"|/llms-full\.txt$",
    re.IGNORECASE,
)
_LISTING = re.compile(r"/llms\.txt$|/[\w-]*sitemap[\w-]*\.xml(?:\.gz)?$")


@dataclass(frozen=True)
class Scope:
    """The addresses under a folder whose paths fit some glob patterns.

    Attributes:
        folder: An address that ends in a slash.
    """

    folder: str
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def __contains__(self, url: str) -> bool:
        if not url.startswith(self.folder) and url != self.folder[:-1]:
            return False
        path = path_of(url)
        if _NEVER_A_PAGE.search(path) or _LISTING.search(path) or self._matches(path, self.exclude):
            return False
        return not self.include or self._matches(path, self.include)

    def _matches(self, path: str, patterns: Sequence[str]) -> bool:
        """A pattern may spell the whole path, or the part of it that is below the folder."""
        if not patterns:
            return False
        spellings = {path, path.removeprefix(path_of(self.folder))}
        spellings |= set(map(unquote, spellings))
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in patterns)


def is_listing(url: str) -> bool:
    """Whether an address is that of a sitemap or an llms.txt, by its name."""
    return bool(_LISTING.search(path_of(url)))


def folder_of(asked: str, arrived: str, links: Sequence[str]) -> str:
    """The folder of a crawl whose start led from one address to another, and there had these links."""
    for path in (path_of(asked), path_of(arrived)):
        as_folder = f"{root_of(arrived)}{path[1:]}/"
        if any(url.startswith(as_folder) for url in (arrived, *links)):  # "/docs" stands for "/docs/"
            return as_folder
        parent = root_of(arrived) + path[1 : path.rindex("/") + 1]
        if arrived.startswith(parent) and (path.endswith("/") or path == path_of(arrived)):
            break
    return parent


def root_of(url: str) -> str:
    """The address of the front page. Like `path_of`, it takes a URL in WHATWG form."""
    return url[: url.index("/", len("https://")) + 1]


def path_of(url: str) -> str:
    return url[len(root_of(url)) - 1 :].partition("#")[0].partition("?")[0]
