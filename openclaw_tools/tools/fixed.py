"""Which of a tool's arguments a model may set, once the developer has fixed some."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from openclaw_tools.call.arguments import Signature, integer, says_nothing
from openclaw_tools.common.errors import ConfigError, suggest
from openclaw_tools.common.json import Json
from openclaw_tools.output.failure import Failure

FixedArguments = Mapping[str, Mapping[str, Any]]
"""Arguments that the developer sets, by tool, as in `{"web_search": {"count": 3}}`."""


class ModelArguments:
    """Lays the developer's arguments over a model's. Raises `ConfigError` for a wrong fixed one.

    Args:
        max_results: The most results that a model may ask for, if there is a limit.

    Attributes:
        signature: What is left for the model.
        fixed: The developer's arguments, repaired.
    """

    def __init__(self, signature: Signature, fixed: Mapping[str, Any], max_results: float | None) -> None:
        for spelling in fixed:
            if signature.name_of(spelling) is None:
                raise ConfigError(
                    f"Unknown keyword {spelling!r}. {suggest(spelling, signature.known)} "
                    "Other settings go on the client: client=WebClient(...)."
                )
        try:
            self.fixed = signature.read(fixed)
        except Failure as failure:
            raise ConfigError(failure.advice) from None
        # One that is fixed as "not set" leaves the schema too.
        named = {signature.name_of(spelling) for spelling, value in fixed.items() if value is not None}
        self._closed = named | {rival for name in self.fixed for rival in signature.known[name].rivals}
        self._count = signature.name_of("max_results") if max_results else None
        if self._count and max_results:
            signature = _capped(signature, self._count, math.ceil(max_results))
        self.signature = signature.only(signature.parameters.keys() - self._closed)

    def merge(self, sent: Mapping[str, Any] | str) -> Json:
        """The arguments of one call. Raises a `Failure` for one that a model may not send."""
        signature, arguments = self.signature, {}
        for spelling, value in self._as_mapping(sent).items():
            name = signature.name_of(spelling)
            if name in self._closed:
                continue
            if name is None or signature.known[name].developer_only:
                if not says_nothing(value):
                    raise signature.unknown(spelling)
            else:
                arguments[spelling] = value
                if name == self._count:
                    arguments[spelling] = signature.read({name: value}).get(name)
        return arguments | self.fixed

    def _as_mapping(self, sent: object) -> Mapping[str, Any]:
        if isinstance(sent, str) and sent.lstrip().startswith("{"):  # as the OpenAI SDK hands them over
            with suppress(ValueError, RecursionError):
                decoded = json.loads(sent)
                sent = decoded if any(map(self.signature.name_of, decoded)) else sent
        if isinstance(sent, str):
            return {next(iter(self.signature.known)): sent}
        if not (isinstance(sent, Mapping) and all(isinstance(name, str) for name in sent)):
            raise Failure("bad_request", "The arguments must be an object of names and values.")
        return sent


def _capped(signature: Signature, name: str, most: int) -> Signature:
    count = signature.known[name]
    most = count.read(most)
    return signature.extended(**{name: integer(f"Results, 1-{most}", 1, most, aliases=count.aliases)})
