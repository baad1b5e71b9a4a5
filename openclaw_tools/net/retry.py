"""When a failed request is sent again."""

import asyncio
import math
import random
import time
from collections.abc import Callable, Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from openclaw_tools.output.failure import Failure

_FIRST_WAIT_S = 0.25
_FAILURES = retry_if_exception_type(Failure)


def retries(seconds_left: Callable[[], float], on_retry: Callable[[Failure, float], None]) -> AsyncRetrying:
    """The attempts at one request. `on_retry` is told of every wait, and none goes past the deadline.

    Each failure says how many attempts it deserves, and the strictest so far decides.
    """
    allowed = math.inf

    def stop(state: RetryCallState) -> bool:
        nonlocal allowed
        allowed = min(allowed, _failure(state).attempts)
        return state.attempt_number >= allowed or state.upcoming_sleep >= seconds_left()

    return AsyncRetrying(
        retry=_FAILURES,
        wait=_wait,
        stop=stop,
        before_sleep=lambda state: on_retry(_failure(state), state.upcoming_sleep),
        sleep=asyncio.sleep,
        reraise=True,
    )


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


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure
