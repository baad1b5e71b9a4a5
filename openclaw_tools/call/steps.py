"""The path of every call, from top to bottom.

1. `start`     The operation repairs the arguments, and makes a `Plan`.
2. `run`       The deadline is set. A hit in memory returns at once, on the caller's thread.
3. `_join`     On the network loop, the call joins an identical one that is in flight, or leads a new flight.
4. `_lead`     The leader looks in the store. On a miss it produces the output, and stores a success.
5. `_finish`   Each caller cuts or ranks what it asked for, and gets its own `usage`.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar, cast

from openclaw_tools.call.arguments import Signature
from openclaw_tools.call.call import Call
from openclaw_tools.call.keys import fingerprint
from openclaw_tools.call.store.memory import as_cached
from openclaw_tools.call.store.protocols import Slot
from openclaw_tools.common.obstacles import Obstacle
from openclaw_tools.config.credentials import Credential
from openclaw_tools.host.loop import Pending, Ready
from openclaw_tools.output.failure import Failure, timed_out
from openclaw_tools.output.shapes import Output, copy_with
from openclaw_tools.output.usage import Cost

T_co = TypeVar("T_co", bound=Output, covariant=True)
T = TypeVar("T", bound=Output)


@dataclass(kw_only=True, slots=True)
class Plan(Generic[T_co]):
    """What one call is to do.

    Attributes:
        label: The `provider` of an error that no provider gave.
        produce: Makes the requests. It returns by the call's deadline, and raises nothing.
        name: Equal for calls that may have the same output. With None, it is neither kept nor joined.
        ttl: The seconds for which a success is kept.
        shared: False keeps it out of SQLite and Redis.
        credentials: The keys of the providers that `produce` asks, in order.
        suits: Whether an output of this name, made for another caller, will do for this one.
        cut: Takes this caller's part from a success, quickly enough for any thread.
        refine: The same, where that takes ranking or further requests.
    """

    label: str
    produce: Callable[[Call], Awaitable[T_co]]
    name: str | None
    ttl: float
    timeout: float
    shared: bool = True
    credentials: Sequence[Credential | None] = ()
    suits: Callable[[Output], bool] = lambda output: True
    cut: Callable[[Any], T_co] = lambda output: output
    refine: Callable[[Call, Any], Awaitable[T_co]] | None = None


class Operation(ABC, Generic[T_co]):
    """One kind of call under one client's settings, such as a search.

    Attributes:
        name: The tool's name.
        signature: The arguments that work with these settings.
        label: The `provider` of an error that arises before any provider is asked.
        obstacle: Why no call can succeed.
    """

    name: ClassVar[str]
    signature: Signature
    label: str
    obstacle: Obstacle | None

    @abstractmethod
    def plan(self, call: Call, arguments: Mapping[str, Any]) -> Plan[T_co]:
        """Raises a `Failure` for a call that cannot run."""

    def obstacle_to(self, fixed: Mapping[str, Any]) -> Obstacle | None:
        """Why no call that has these repaired arguments, among others, can succeed."""
        return None


def start(call: Call, operation: Operation[T], arguments: Mapping[str, Any]) -> Pending[T]:
    """Start a call. Nothing is raised from here on: a failure is an `ErrorOutput`."""
    if call.trace:
        return call.trace.call(operation.name, partial(_plan_and_run, call, operation, arguments))
    return _plan_and_run(call, operation, arguments)


def _plan_and_run(call: Call, operation: Operation[T], arguments: Mapping[str, Any]) -> Pending[T]:
    try:
        plan = operation.plan(call, arguments)
    except Failure as failure:
        return Ready(cast(T, failure.to_output(operation.label)))
    return run(call, plan)


def run(call: Call, plan: Plan[T]) -> Pending[T]:
    call.deadline = call.clock.time() + plan.timeout
    hit = _accept(call, plan, call.resources.store.peek(plan.name)) if plan.name and plan.ttl else None
    return Ready(plan.cut(hit)) if hit and not plan.refine else _run_on_loop(call, plan, hit)


async def _run_on_loop(call: Call, plan: Plan[T], hit: Output | None) -> T:
    output = hit or await (_join(call, plan, plan.name) if plan.name else plan.produce(call))
    return await _finish(call, plan, output)


async def _join(call: Call, plan: Plan[Output], name: str) -> Output:
    first = plan.credentials[0] if plan.credentials else None
    # Asked before joining, so that nobody waits on another's key callable.
    await call.keys.identify(first, call.seconds_left / (2 if len(plan.credentials) > 1 else 1))
    try:
        output, is_paid = await call.resources.flights.join(
            call, name, partial(_lead, call, plan, name), plan.suits
        )
    except TimeoutError:
        return timed_out(plan.timeout).to_output(plan.label)
    if is_paid:
        return output
    if output.kind != "error":
        call.events.cache_hit(output)
    call.reuse(output.first_cost, _started(call, plan))
    return as_cached(output)


async def _lead(call: Call, plan: Plan[Output], name: str) -> Output:
    if not plan.ttl:
        return await _produce(call, plan)
    store, deadline = call.resources.store, asyncio.get_running_loop().time() + call.seconds_left
    slot = Slot(name, plan.ttl, deadline, _owner(call, plan), plan.shared)
    async with store.claim(slot) as stored:
        if hit := _accept(call, plan, stored):
            return hit
        output = await _produce(call, plan)
        if not (output.kind == "error" or call.is_personal or (output.kind == "page" and output.interrupted)):
            await store.put(slot, output)
        return output


async def _produce(call: Call, plan: Plan[Output]) -> Output:
    """The output with what it took to make, for those who will get it for nothing."""
    began = call.clock.time()
    output = await plan.produce(call)
    return copy_with(output, first_cost=Cost(call.usage, call.clock.time() - began))


async def _finish(call: Call, plan: Plan[T], output: Output) -> T:
    if output.kind != "error":
        output = await plan.refine(call, output) if plan.refine else plan.cut(output)
    return cast(T, copy_with(output, usage=call.usage))


def _accept(call: Call, plan: Plan[Output], stored: Output | None) -> Output | None:
    """The stored output, reported as a hit, if it will do."""
    if stored is None or not plan.suits(stored):
        return None
    call.events.cache_hit(stored)
    call.reuse(stored.first_cost, _started(call, plan))
    return stored


def _started(call: Call, plan: Plan[Output]) -> float:
    return call.deadline - plan.timeout


def _owner(call: Call, plan: Plan[Output]) -> str:
    """A name for the call's keys that other processes share."""
    secret = plan.credentials[0] and plan.credentials[0].secret if plan.credentials else None
    plain = fingerprint(secret) if isinstance(secret, str) else ""
    return plain + "".join(mark for _, mark in call.keys.asked) + call.alone
