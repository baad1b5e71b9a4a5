"""What a site asks of crawlers, in its robots.txt (RFC 9309) and on its pages."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from protego import Protego

from openclaw_tools.extraction.result import Links
from openclaw_tools.output.failure import Failure

NAME = "openclaw-tools"
MAX_ROBOTS_BYTES = 512 * 1024
FOR_OWNERS = "If the site is yours, pass obey_robots=False, or --ignore-robots to the command."

# In a header, a crawler's name and a colon may stand before the directives that are only for it.
_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


class Robots:
    """The rules of one robots.txt. Without a text they allow everything.

    Attributes:
        delay: The seconds to leave between two requests.
        sitemaps: The addresses that it names.
        failure: Why it could not be read. Nothing may be requested then.
    """

    def __init__(self, text: str = "", user_agent: str = NAME, failure: Failure | None = None) -> None:
        self._rules = Protego.parse(text)
        self._agent = f"{user_agent} {NAME}"  # a rule for us binds under any user agent
        delay = self._rules.crawl_delay(self._agent) or 0
        self.delay = delay if 0 < delay < math.inf else 0
        self.sitemaps = list(self._rules.sitemaps)
        self.failure = failure

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._agent)

    def check(self, url: str) -> None:
        """Raise a `Failure` unless the address may be requested now."""
        if self.failure:
            raise replace(self.failure, attempts=1)
        if not self.allows(url):
            raise Failure("blocked", f"The site's robots.txt forbids this address. {FOR_OWNERS}")


def directives(links: Links | None, headers: Mapping[str, str]) -> set[str]:
    """The words, such as "noindex", that a page's `<meta>` tags and `X-Robots-Tag` headers address to us."""
    lines = [links.robots] if links else []
    for name, value in headers.items():
        if name.lower() == "x-robots-tag":
            addressee = _ADDRESSEE.match(value)
            if not addressee or addressee[1].lower() == NAME:
                lines.append(value[addressee.end() :] if addressee else value)
    parts = ",".join(lines).lower().split(",")
    words = {
        word for part in parts if ":" not in part for word in part.split()
    }  # not "max-image-preview: none"
    return words | {"noindex", "nofollow"} if "none" in words else words
