"""The keywords that the middleware and the binding helpers share."""

from dataclasses import dataclass, field
from typing import Self

from openclaw_tools.client import WebClient
from openclaw_tools.common.log import logger
from openclaw_tools.config.credentials import ApiKeys
from openclaw_tools.native.model import ModelInfo
from openclaw_tools.native.route import Native
from openclaw_tools.providers.choice import ProviderChoice
from openclaw_tools.tools.fixed import FixedArguments
from openclaw_tools.tools.sharing import client_for
from openclaw_tools.tools.toolset import checked_fixed


@dataclass(frozen=True)
class RoutingOptions:
    """The keywords of the middleware or a binding helper, and what it has learned since it was built.

    Attributes:
        chose_client: Whether the developer named the client, rather than taking the default one.
        refusing: The models that have refused hosted search.
        logged: The warnings that have been given.
    """

    client: WebClient
    native: Native
    fetch: bool
    agent: str | None
    fixed: FixedArguments
    chose_client: bool
    refusing: set[ModelInfo] = field(default_factory=set)
    logged: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls,
        client: WebClient | None,
        provider: ProviderChoice,
        api_key: ApiKeys | None,
        native: Native,
        fetch: bool,
        agent: str | None,
        fixed: FixedArguments | None,
    ) -> Self:
        chose_client = bool(client or provider or api_key)
        return cls(
            client_for(client, provider, api_key), native, fetch, agent, checked_fixed(fixed), chose_client
        )

    def log_once(self, message: str) -> None:
        if message not in self.logged:
            self.logged.add(message)
            logger.warning(message)
