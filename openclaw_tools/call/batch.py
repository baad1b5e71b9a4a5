"""`search_many`, `fetch_many` and `evaluate`: outputs in order, a progress bar, nothing lost to Ctrl-C."""

import asyncio
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Generic, NoReturn, TypeVar

from openclaw_tools.call.driver import Driver
from openclaw_tools.common.errors import ConfigError
from openclaw_tools.host.loop import Pending, run_async, run_sync

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")
Value = TypeVar("Value")

CONCURRENCY = 8


class Batch(Generic[T]):
    """One call for each value of one argument, such as each query.

    Args:
        start: Starts the call for one value.
        values: They are read at once, on the caller's thread.
        unit: What a value is, for messages and the progress bar.
        host_of, per_host: The host that a value's call goes to, and how many calls one host may now have.

    Attributes:
        outputs: One for each value, in order. It is None until that call has finished.
    """

    def __init__(
        self,
        start: Callable[[Value], Pending[T]],
        values: Iterable[Value],
        *,
        unit: str,
        concurrency: int,
        progress: bool | None,
        per_host: Callable[[], float],
        host_of: Callable[[Value], Hashable] = lambda value: None,
    ) -> None:
        if isinstance(values, str):
            raise TypeError(f"This takes a list. For one {unit}, call search or fetch.")
        if not isinstance(concurrency, int) or concurrency < 1:
            raise ConfigError("concurrency must be a whole number, 1 or more.")
        self._calls = [(partial(start, value), host_of(value)) for value in values]
        self._driver: Driver[T] = Driver(concurrency, per_host)
        self._unit = unit
        self._progress = progress
        self.outputs: list[T | None] = [None] * len(self._calls)

    def run_sync(self) -> list[T]:
        with self._keeping_outputs():
            return run_sync(self._run())

    async def run_async(self) -> list[T]:
        with self._keeping_outputs():
            return await run_async(self._run())

    async def _run(self) -> list[T]:
        def keep(index: int, outcome: asyncio.Future[T]) -> None:
            if not (outcome.cancelled() or outcome.exception()):
                self.outputs[index] = outcome.result()
                bar.update()

        with self._driver as driver, progress_bar(len(self._calls), self._unit, self._progress) as bar:
            outcomes = [driver.submit(start, host) for start, host in self._calls]
            for index, outcome in enumerate(outcomes):
                outcome.add_done_callback(partial(keep, index))
            return await asyncio.gather(*outcomes)

    @contextmanager
    def _keeping_outputs(self) -> Iterator[None]:
        """Give an interrupt or a cancellation the attribute `outputs`, since those have been paid for."""
        try:
            yield
        except BaseException as interrupt:
            vars(interrupt)["outputs"] = list(self.outputs)
            finished = sum(output is not None for output in self.outputs)
            interrupt.add_note(
                f"{finished} of {len(self.outputs)} calls had finished: see this error's .outputs"
            )
            raise


def progress_bar(total: int | None, unit: str, show: bool | None) -> "tqdm[NoReturn]":
    """A progress bar. Unless `show` says otherwise, it shows in terminals and notebooks."""
    from tqdm import tqdm

    if show is None:
        show = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return tqdm(total=total, unit=unit, disable=not show)
