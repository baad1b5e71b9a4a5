"""Web search, X search and page fetching for agents: OpenClaw's web tools, implemented independently."""

from typing import TYPE_CHECKING

from openclaw_tools.common.version import __version__ as __version__

if TYPE_CHECKING:
    from openclaw_tools.extraction.html.page import extract as extract
    from openclaw_tools.public import *  # noqa: F403
else:
    # Loaded on first use, so that a search never pays for the extractor, nor `--help` for either.
    def __getattr__(name):
        if name == "extract":
            from openclaw_tools.extraction.html.page import extract

            return extract
        import openclaw_tools.public as public

        if name == "__all__":
            return [*public.__all__, "extract"]
        if name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(public, name)

    def __dir__():
        return [*__getattr__("__all__"), "__version__"]
