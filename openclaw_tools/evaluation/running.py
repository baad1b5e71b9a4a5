"""Running each arm on each question, side by side."""

import asyncio
import inspect
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple, cast

from openclaw_tools.call.batch import CONCURRENCY, Batch
from openclaw_tools.call.call import Call, collecting_calls
from openclaw_tools.common.errors import ConfigError, WebToolError
from openclaw_tools.evaluation.results import Evaluation, Trial
from openclaw_tools.host.threads import start_thread
from openclaw_tools.host.workers import CallbackError, Workers
from openclaw_tools.output.failure import Failure
from openclaw_tools.output.shapes import BaseOutput, Output
from openclaw_tools.output.usage import Cost, Usage

Questions = Mapping[str, str | Iterable[str] | None] | Iterable[str]
"""Each question with the text that it expects, or several of which one suffices; or only the questions."""
Arm = Callable[[str], Output | Awaitable[Output]]
"""A function, sync or async, from a question to an output."""


def evaluate(
    questions: Questions,
    arms: Mapping[str, Arm],
    *,
    concurrency: int = CONCURRENCY,
    progress: bool | None = None,
) -> Evaluation:
    """Ask each arm each question, and count the facts that it found and what that cost.

    An arm that raises has an error for that question, and the run goes on. After Ctrl-C, the exception's
    `evaluation` holds what had finished.

    Args:
        arms: By label. Sync ones run on threads, in the caller's context.
        concurrency: How many calls may be under way, for all arms together.
        progress: Whether to show a bar. By default it shows in terminals and notebooks.

    Example:
        >>> arms = {"brave": WebClient("brave").search, "tavily": WebClient("tavily").search}
        >>> evaluate({"Who wrote Dracula?": "Stoker"}, arms).summary()
    """
    with _own_loop() as loop:
        run = _Run(questions, arms, loop, concurrency, progress)
        with run.keeping_results():
            return Evaluation(tuple(arms), run.batch.run_sync())


async def aevaluate(
    questions: Questions,
    arms: Mapping[str, Arm],
    *,
    concurrency: int = CONCURRENCY,
    progress: bool | None = None,
) -> Evaluation:
    """The async version of `evaluate`. Async arms run on the caller's loop."""
    running = asyncio._get_running_loop()  # None under trio
    with nullcontext(running) if running else _own_loop() as loop:
        run = _Run(questions, arms, loop, concurrency, progress)
        with run.keeping_results():
            return Evaluation(tuple(arms), await run.batch.run_async())


class _Task(NamedTuple):
    question: str
    expected: tuple[str, ...]
    arm: str


class _Run:
    """One evaluation under way. Async arms run on `loop`, since one that blocks must not stop the network."""

    def __init__(
        self,
        questions: Questions,
        arms: Mapping[str, Arm],
        loop: asyncio.AbstractEventLoop,
        concurrency: int,
        progress: bool | None,
    ) -> None:
        if not (isinstance(arms, Mapping) and arms and all(map(callable, arms.values()))):
            raise ConfigError('arms must map labels to functions of a question: {"brave": web.search}.')
        self.batch = Batch(
            self._try,
            [_Task(*question, arm) for question in _read_questions(questions) for arm in arms],
            unit="call",
            concurrency=concurrency,
            progress=progress,
            per_host=lambda: math.inf,
            host_of=lambda task: task.arm,  # so that a slow arm holds up no other
        )
        self._arms = dict(arms)
        self._loop = loop
        self._threads = Workers(concurrency)

    @contextmanager
    def keeping_results(self) -> Iterator[None]:
        try:
            yield
        except BaseException as interrupt:
            trials = list(self.batch.outputs)
            vars(interrupt).update(
                outputs=[trial and trial.output for trial in trials],
                evaluation=Evaluation(tuple(self._arms), list(filter(None, trials))),
            )
            interrupt.add_note("Their results are its .evaluation; in a notebook, sys.last_value.evaluation")
            raise

    async def _try(self, task: _Task) -> Trial:
        started = time.monotonic()
        with collecting_calls() as calls:
            output = await self._ask(task.arm, task.question)
        seconds = time.monotonic() - started
        if not calls:  # the arm made its output earlier, or on a thread of its own
            return Trial(*task, output, output.first_cost or Cost(output.usage, seconds), output.usage)
        return Trial(*task, output, _cost(calls, seconds), sum((call.usage for call in calls), Usage()))

    async def _ask(self, arm: str, question: str) -> Output:
        try:
            output: object = await self._threads.run_callback(self._arms[arm], question)
            if inspect.isawaitable(output):
                output = await asyncio.wrap_future(
                    asyncio.run_coroutine_threadsafe(_await(output), self._loop)
                )
        except CallbackError as error:
            return _as_output(arm, cast(BaseException, error.__cause__))
        if isinstance(output, BaseOutput):
            return cast(Output, output)
        advice = f"The arm returned {type(output).__name__}. Return the output of a search or a fetch."
        return Failure("bad_reply", advice).to_output(arm)


async def _await(pending: Awaitable[object]) -> object:
    try:
        return await pending
    except (Exception, KeyboardInterrupt, SystemExit) as error:  # the last two would end the loop
        raise CallbackError from error


def _as_output(arm: str, error: BaseException) -> Output:
    if isinstance(error, KeyboardInterrupt | SystemExit):
        raise error
    if isinstance(error, WebToolError):
        return error.output
    return Failure("bad_reply", f"The arm raised {type(error).__name__}.", str(error)).to_output(arm)


def _cost(calls: Sequence[Call], seconds: float) -> Cost:
    """What an arm's calls would have come to with nothing cached, and with no other calls to wait for."""
    usages = [call.uncached_usage for call in calls]
    usage = None if None in usages else sum(filter(None, usages), Usage())
    waited = max(call.clock.stopped_s for call in calls)
    return Cost(usage, seconds - waited + sum(call.saved_s for call in calls))


def _read_questions(questions: Questions) -> list[tuple[str, tuple[str, ...]]]:
    read: list[tuple[str, object]] = []
    if isinstance(questions, Mapping):
        read = list(questions.items())
    elif isinstance(questions, Iterable) and not isinstance(questions, str):
        read = [(question, None) for question in questions]
    if not read or not all(isinstance(question, str) and question.strip() for question, _ in read):
        raise ConfigError(
            'questions must be a list of texts, or a mapping: {"Who wrote Dracula?": "Stoker"}.'
        )
    return [(question, _read_expected(question, expected)) for question, expected in read]


def _read_expected(question: str, expected: object) -> tuple[str, ...]:
    if expected is None:
        return ()
    several = expected if isinstance(expected, Iterable) and not isinstance(expected, str) else [expected]
    texts: list[Any] = [str(text) if isinstance(text, int) else text for text in several]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise ConfigError(f"{question!r} must expect a text or a list of texts, or None for no score.")
    return tuple(texts)


@contextmanager
def _own_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """One loop on a thread for all the async arms, which may share a client that is tied to its loop."""
    loop, ended = asyncio.new_event_loop(), asyncio.Event()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(ended.wait())

    start_thread(serve, "openclaw-tools-arms")
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(ended.set)
