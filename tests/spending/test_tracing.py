import asyncio

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from openclaw_tools import WebClient
from openclaw_tools.testing import Sandbox
from tests.support.vendors import KEY, status


@pytest.fixture
def exporter():
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    exporter.tracer = provider.get_tracer("test")
    return exporter


def outline(spans, parent=None):
    children = [span for span in spans if (span.parent and span.parent.span_id) == parent]
    return [(span.name, *outline(spans, span.context.span_id)) for span in children]


def test_a_call_is_a_span_under_the_callers_with_one_for_each_step(exporter):
    web = WebClient("brave", api_key=KEY, transport=Sandbox(), tracer=exporter.tracer)
    with exporter.tracer.start_as_current_span("answer"):
        web.search("lambda zebra", fetch_pages=1)
        web.search("lambda zebra")
    spans = exporter.get_finished_spans()
    page = ("execute_tool web_fetch", ("GET",), ("extract",))
    assert outline(spans) == [
        ("answer", ("execute_tool web_search", ("GET",), page, ("rank",)), ("execute_tool web_search",))
    ]
    told = "".join(span.to_json() for span in spans)
    assert ("zebra" in told, KEY in told, "api.search.brave.com" in told) == (False, False, True)


def test_a_span_has_the_status_and_the_cost(vendors, exporter):
    vendors.delay = lambda seen: 0.05
    vendors.script = lambda seen: status(503, retry_after="0") if len(vendors.seen) == 1 else None
    vendors.client(tracer=exporter.tracer).search("q")
    failed, answered, call = exporter.get_finished_spans()
    assert (failed.status.is_ok, failed.attributes["http.response.status_code"]) == (False, 503)
    assert (call.status.is_ok, call.attributes["web.usage.cost_usd"]) == (True, 0.01)
    assert answered.end_time - answered.start_time > 40e6


async def test_a_call_that_fails_or_is_cancelled_ends_its_spans(vendors, exporter):
    vendors.delay = lambda seen: 60
    web = vendors.client(tracer=exporter.tracer)
    web.search("")
    call = asyncio.create_task(web.asearch("q"))
    await vendors.have_seen(1)
    call.cancel()
    async with asyncio.timeout(10):
        while len(exporter.get_finished_spans()) < 3:  # noqa: ASYNC110  (another thread ends them)
            await asyncio.sleep(0.01)
    errors = [span.attributes["error.type"] for span in exporter.get_finished_spans()]
    assert errors == ["bad_request", "CancelledError", "CancelledError"]
