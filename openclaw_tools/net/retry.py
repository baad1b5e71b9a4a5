"""When a failed request is sent again."""

from __future__ import annotations

import asyncio
import math
import random
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from openclaw_tools.net.messages import Reply, Request
from openclaw_tools.output.failure import Failure

if TYPE_CHECKING:
    from openclaw_tools.net.exchange import Peer, Send

_FIRST_WAIT_S = 0.25


async def with_retries(peer: Peer, request: Request, send: Send) -> Reply:
    """Attempt a request until it succeeds, has had the attempts that it deserves, or has no time left."""
    for attempt in _RETRYING:
        state = attempt.retry_state
        state.args = (peer, request)
        if state.attempt_number > 1:
            await asyncio.sleep(state.upcoming_sleep)
        with attempt:
            return await peer.attempt(request, send)
    raise AssertionError("tenacity raises the last failure")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a `Retry-After` header asks for, as a number or a date."""
    value = headers.get("retry-after", "").strip()
    try:
        if value.replace(".", "", 1).isdigit():
            return float(value)
        moment = parsedate_to_datetime(value)
        # HTTP's dates are in GMT, also in the form that names no zone.
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _wait(state: RetryCallState) -> float:
    if (asked := _failure(state).retry_after) is not None:
        return asked
    return _FIRST_WAIT_S * 2.0 ** (state.attempt_number - 1) * random.uniform(0.75, 1.25)


def _stop(state: RetryCallState) -> bool:
    """Each failure says how many attempts it deserves, and the strictest so far decides."""
    peer, _ = state.args
    state.kwargs["allowed"] = allowed = min(state.kwargs.get("allowed", math.inf), _failure(state).attempts)
    return bool(state.attempt_number >= allowed or state.upcoming_sleep >= peer.seconds_left())


def _announce(state: RetryCallState) -> None:
    peer, request = state.args
    peer.retrying(request, _failure(state), state.upcoming_sleep)


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure


# `with_retries` does the sleeping: an `AsyncRetrying` for each request would add 5% to a search's CPU time.
_RETRYING = Retrying(
    retry=retry_if_exception_type(Failure),
    wait=_wait,
    stop=_stop,
    before_sleep=_announce,
    sleep=lambda seconds: None,
    reraise=True,
)
