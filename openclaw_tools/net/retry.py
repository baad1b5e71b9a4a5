"""Try transient faults again, inside the deadline."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, TypeVar, cast

from openclaw_tools.output.failure import Failure

if TYPE_CHECKING:
    from tenacity import RetryCallState

T = TypeVar("T")

_FIRST_WAIT_S = 0.25


async def with_retries(
    attempt: Callable[[], Awaitable[T]], deadline: float, on_retry: Callable[[Failure, float], None]
) -> T:
    """Each failure says how many attempts it deserves. `on_retry` is told of every wait."""
    try:
        return await attempt()
    except Failure as failure:
        if failure.attempts == 1:
            raise
        # Most calls never get here, and so pay neither tenacity's import nor its bookkeeping.
        return await _retry(failure, attempt, deadline, on_retry)


async def _retry(
    failure: Failure,
    attempt: Callable[[], Awaitable[T]],
    deadline: float,
    on_retry: Callable[[Failure, float], None],
) -> T:
    from tenacity import AsyncRetrying, retry_if_exception_type

    first = [failure]

    async def resume() -> T:
        if first:
            raise first.pop()
        return await attempt()

    def wait(state: "RetryCallState") -> float:
        asked = _failure(state).retry_after
        backoff: float = _FIRST_WAIT_S * 2 ** (state.attempt_number - 1) * random.uniform(0.75, 1.25)
        return backoff if asked is None else asked

    def stop(state: "RetryCallState") -> bool:
        too_late = asyncio.get_running_loop().time() + state.upcoming_sleep >= deadline
        return too_late or state.attempt_number >= _failure(state).attempts

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(Failure),
        wait=wait,
        stop=stop,
        before_sleep=lambda state: on_retry(_failure(state), state.upcoming_sleep),
        reraise=True,
    )
    return await retrying(resume)


def _failure(state: "RetryCallState") -> Failure:
    return cast(Failure, state.outcome and state.outcome.exception())


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a `Retry-After` header asks for, as a number or a date."""
    value = headers.get("retry-after", "").strip()
    try:
        number = value.replace(".", "", 1).isdigit()
        return float(value) if number else max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
