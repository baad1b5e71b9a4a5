"""Web search, X search and page fetching for agents: OpenClaw's web tools, implemented independently."""

from importlib import import_module
from typing import TYPE_CHECKING

from openclaw_tools.common.version import __version__ as __version__

if TYPE_CHECKING:
    from openclaw_tools.extraction.html.page import extract as extract
    from openclaw_tools.output.citations.answers import CheckedAnswer as CheckedAnswer
    from openclaw_tools.output.citations.answers import check_citations as check_citations
    from openclaw_tools.output.citations.claims import Claim as Claim
    from openclaw_tools.public import *  # noqa: F403
else:
    # Loaded on first use, so that a search never pays for a parser, nor `--help` for anything.
    _WITH_A_PARSER = {
        "CheckedAnswer": "output.citations.answers",
        "Claim": "output.citations.claims",
        "check_citations": "output.citations.answers",
        "extract": "extraction.html.page",
    }

    def __getattr__(name):
        if name in _WITH_A_PARSER:
            return getattr(import_module(f"{__name__}.{_WITH_A_PARSER[name]}"), name)
        import openclaw_tools.public as public

        if name == "__all__":
            return [*public.__all__, *_WITH_A_PARSER]
        if name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(public, name)

    def __dir__():
        return [*__getattr__("__all__"), "__version__"]
