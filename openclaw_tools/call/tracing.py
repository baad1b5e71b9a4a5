"""A call as OpenTelemetry spans. They hold no query and no secret, and so no exception's message."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

from openclaw_tools.host.loop import Pending, Ready
from openclaw_tools.net.messages import Reply, Request, origin_of
from openclaw_tools.net.privacy import public_part
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import Output

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

T = TypeVar("T", bound=Output)


class Trace:
    """The spans of one call. Its own lies under that of the call it is part of, or else the caller's."""

    def __init__(self, tracer: Tracer, parent: Span | None = None) -> None:
        self._tracer = tracer
        self._span = parent

    def child(self) -> Trace:
        return Trace(self._tracer, self._span)

    def call(self, tool: str, start: Callable[[], Pending[T]]) -> Pending[T]:
        """Start a call inside its span, which the conventions for generative AI name."""
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
        span = self._span = self._start(f"execute_tool {tool}", attributes)

        async def finish(work: Awaitable[T]) -> T:
            with _ending(span):
                output = await work
                _describe(span, output)
                return output

        pending = start()
        if not isinstance(pending, Ready):
            return finish(pending)
        with _ending(span):
            _describe(span, pending.value)
            return pending

    async def request(self, request: Request, send: Callable[[], Awaitable[Reply]]) -> Reply:
        """Send a request inside its span, which the conventions for HTTP clients name."""
        host, port, _ = origin_of(request.url)
        attributes = {
            "http.request.method": request.method,
            "server.address": host,
            "server.port": port,
            "url.full": public_part(request.url),
        }
        with _ending(self._start(request.method, attributes, is_client=True)) as span:
            reply = await send()
            span.set_attribute("http.response.status_code", reply.status)
            if reply.status >= 400:
                _fail(span, str(reply.status))
            return reply

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        with _ending(self._start(name, {})):
            yield

    @contextmanager
    def around(self, name: str) -> Iterator[None]:
        """The span of a call that has no one output, such as a crawl."""
        self._span = self._start(name, {})
        with _ending(self._span):
            yield

    def _start(self, name: str, attributes: dict[str, Any], *, is_client: bool = False) -> Span:
        from opentelemetry.trace import SpanKind, set_span_in_context

        context = set_span_in_context(self._span) if self._span else None
        kind = SpanKind.CLIENT if is_client else SpanKind.INTERNAL
        return self._tracer.start_span(name, context, kind, attributes)


@contextmanager
def _ending(span: Span) -> Iterator[Span]:
    try:
        yield span
    except BaseException as error:
        _fail(span, error.reason if isinstance(error, Failure) else type(error).__name__)
        raise
    finally:
        span.end()


def _describe(span: Span, output: Output) -> None:
    span.set_attribute("web.provider", output.provider)
    for name, figure in asdict(output.usage).items():
        if figure is not None:
            span.set_attribute(f"web.usage.{name}", figure)
    if output.kind == "error":
        _fail(span, output.reason)
    else:
        span.set_attribute("web.cached", output.cached)


def _fail(span: Span, kind: str) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)
