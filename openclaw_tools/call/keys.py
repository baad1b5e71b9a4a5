"""Read a call's API keys, and tell callers apart by them."""

import asyncio
import hashlib
import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from openclaw_tools.common.errors import ConfigError
from openclaw_tools.config.credentials import (
    ApiKey,
    Credential,
    clean_key,
    is_placeholder,
    placeholder_advice,
)
from openclaw_tools.host.workers import CallbackError, Workers
from openclaw_tools.output.failure import Failure

KEY_THREADS = 32
_workers = Workers(KEY_THREADS)


@dataclass(frozen=True)
class CallersKey:
    """Stands in a provider's setup for the key that each call brings from `web.using`."""

    provider: str

    def __call__(self) -> str:
        raise ConfigError(
            "This call has no key. Pass one to using(api_key=...), and in LangChain pass that client as "
            'configurable["web_client"].'
        )


class Keyring:
    """The keys of one call. Each `api_key` callable is asked once, when its provider is first needed.

    Attributes:
        asked: The callables that have been asked, with the fingerprints of what they gave.
        on_asked: Called when that list has grown.
    """

    __slots__ = ("_answers", "_brought", "_workers", "asked", "on_asked")

    def __init__(self, workers: Workers, brought: Mapping[str, ApiKey]) -> None:
        self._brought = brought
        self.asked: list[tuple[Credential, str]] = []
        self.on_asked: Callable[[], None] | None = None
        self._answers: dict[int, str | Failure] = {}
        self._workers = workers

    @property
    def identity(self) -> Hashable:
        """Equal for calls that have asked the same callables and got the same keys."""
        asked = tuple((id(credential.secret), mark) for credential, mark in self.asked)
        return frozenset(self._brought), asked

    async def key(self, credential: Credential, seconds: float) -> str:
        """The key for a provider. Raises `Failure` if there is none within `seconds`."""
        if not is_personal(credential):
            return await resolve_key(credential, self._workers)
        answer = await self._answer(credential, seconds)
        if isinstance(answer, Failure):
            raise replace(answer)
        return answer

    async def identify(self, credential: Credential | None, seconds: float) -> str:
        """A name for the caller's key. It is empty where all callers of a client have the same one."""
        if credential is None or not is_personal(credential):
            return ""
        return fingerprint(str(await self._answer(credential, seconds)))

    async def _answer(self, credential: Credential, seconds: float) -> str | Failure:
        answer = self._answers.get(id(credential.secret))
        if answer is None:
            try:
                async with asyncio.timeout(seconds):
                    answer = await resolve_key(self._own(credential), self._workers)
            except TimeoutError:
                answer = Failure("timeout", "The api_key callable did not return in time. Raise timeout.")
            except Failure as failure:
                answer = failure
            self._answers[id(credential.secret)] = answer
            self.asked.append((credential, fingerprint(str(answer))))
            if self.on_asked:
                self.on_asked()
        return answer

    def _own(self, credential: Credential) -> Credential:
        marker = credential.secret
        key = self._brought.get(marker.provider) if isinstance(marker, CallersKey) else None
        return Credential(credential.source, key) if key else credential


def is_personal(credential: Credential) -> bool:
    """Whether the key may differ between callers. One from the config or the environment cannot."""
    return credential.source == "api_key" and not isinstance(credential.secret, str)


def fingerprint(key: str) -> str:
    """Stands for a key in a name that others may see."""
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=12, person=b"openclaw-tools").hexdigest()


async def resolve_key(credential: Credential, workers: Workers = _workers) -> str:
    """The key itself. A callable runs on a thread, in the caller's context. Raises `Failure`."""
    key = credential.secret if isinstance(credential.secret, str) else await _ask(credential, workers)
    if is_placeholder(key):
        raise Failure("auth", placeholder_advice(credential.source))
    return key


async def _ask(credential: Credential, workers: Workers) -> str:
    try:
        secret = await workers.run_callback(cast(Callable[[], Any], credential.secret))
        key = clean_key(await secret if inspect.isawaitable(secret) else secret)
    except CallbackError as error:
        raise _unreadable(credential, error.__cause__) from None
    except (Exception, SystemExit) as error:
        raise _unreadable(credential, error) from None
    if not key:
        raise Failure("auth", f"{credential.source} gave an empty key.")
    return key


def _unreadable(credential: Credential, error: BaseException | None) -> Failure:
    if isinstance(error, ConfigError):
        return Failure("auth", str(error))
    # Its text could hold a token.
    return Failure("auth", f"Reading the key from {credential.source} raised {type(error).__name__}.")
