"""A client's operations under a tighter domain limit than the client's own."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from openclaw_tools.engine import Engine
from openclaw_tools.native.limits import configured_domains, tightest
from openclaw_tools.providers.context import Operation
from openclaw_tools.search.choice import choose
from openclaw_tools.search.searcher import Searcher
from openclaw_tools.search.vendor import VendorOperation

_built: WeakKeyDictionary[Engine, dict[tuple[str, tuple[str, ...]], Operation]] = WeakKeyDictionary()


def limit_of(engine: Engine) -> tuple[str, ...]:
    """The config's limit on hosted search binds every tool too, or a model could search around it."""
    return tightest(engine.context.allowed_domains, configured_domains(engine.context.config))


def operation_within(engine: Engine, kind: str, limit: tuple[str, ...]) -> Operation:
    domains = tightest(limit_of(engine), limit)
    if domains == engine.context.allowed_domains:
        return engine.operation(kind)
    built = _built.setdefault(engine, {})
    if (kind, domains) not in built:
        built[kind, domains] = _build(engine, kind, domains)
    return built[kind, domains]


def _build(engine: Engine, kind: str, domains: tuple[str, ...]) -> Operation:
    context = replace(engine.context, allowed_domains=domains)
    match engine.operation(kind):
        case Searcher():
            return Searcher(choose(engine.pinned, context, strict=False), context)
        case VendorOperation() as operation:
            return type(operation)(context)
    return engine.fetcher_within(domains)
