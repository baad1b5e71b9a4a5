"""The client that one run brings in its config."""

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from openclaw_tools import ConfigError, WebClient


def run_client(config: RunnableConfig | None = None) -> WebClient | None:
    """`configurable["web_client"]` of this config, or else of the run that is under way."""
    for source in (config, var_child_runnable_config.get()):
        client = ((source or {}).get("configurable") or {}).get("web_client")
        if isinstance(client, WebClient):
            return client
        if client is not None:
            raise ConfigError('configurable["web_client"] must be a WebClient, such as web.using(...).')
    return None
