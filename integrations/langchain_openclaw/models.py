"""From a LangChain model to a `ModelInfo`, without importing any vendor's package."""

from collections.abc import Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable

from openclaw_tools import ConfigError, ModelInfo
from openclaw_tools.tools import CHATGPT, COMPLETIONS, RESPONSES, endpoint_of

AnyRunnable = Runnable[Any, Any]
"""A chat model, bare or inside wrappers such as `with_fallbacks`."""
Model = AnyRunnable | ModelInfo | str
"""A chat model, a `ModelInfo`, or a name such as `"xai:grok-4.7"`."""

# The classes that call their vendor in its own format. Bedrock's have other names.
_OWN_FORMAT = ("anthropic-chat", "chat-google-generative-ai")

# Moved to the Responses API by a hosted tool, a call with one of these fails or loses it.
_COMPLETIONS_ONLY = (
    "audio frequency_penalty logit_bias logprobs modalities n prediction presence_penalty seed stop "
    "web_search_options"
).split()


def model_info(model: Model) -> ModelInfo:
    """What routing needs to know of a model: of the first with fallbacks, or a configurable's default."""
    if isinstance(model, ModelInfo):
        return model
    if isinstance(model, str):
        return ModelInfo.parse(model)
    if not isinstance(model, Runnable):
        raise ConfigError('model must be a chat model, a ModelInfo, or a string such as "xai:grok-4.7".')
    if isinstance(model, RunnableWithFallbacks):
        return model_info(model.runnable)
    if isinstance(model, RunnableBindingBase):
        return model_info(model.bound)
    if vars(model).get("_default_config") == {}:  # `init_chat_model()` with no default
        return ModelInfo("")
    chosen = configured(model, None)
    return describe(model, {}) if chosen is model else model_info(chosen)


def configured(model: AnyRunnable, config: RunnableConfig | None) -> AnyRunnable:
    """What a configurable model comes to in one call. Its attributes show only its default."""
    if isinstance(model, DynamicRunnable):
        return model.prepare(config)[0]
    if type(model).__name__ == "_ConfigurableModel":  # from `init_chat_model`, in a package we may lack
        chosen: AnyRunnable = model._model(config)  # type: ignore[attr-defined]
        return chosen
    return model


def describe(model: AnyRunnable, keywords: Mapping[str, Any]) -> ModelInfo:
    """A model with no wrapper around it, called with these keywords."""
    if not isinstance(model, BaseChatModel):
        return ModelInfo("")
    traced = model._get_ls_params()
    provider, name = (
        traced.get("ls_provider") or "",
        keywords.get("model") or traced.get("ls_model_name") or "",
    )
    if model._llm_type == "openai-codex-chat":
        return ModelInfo("openai", name, api=CHATGPT)
    if model._llm_type in _OWN_FORMAT:
        clients = (getattr(model, "_client", None), getattr(model, "_async_client", None))
        return ModelInfo(provider, name, base_url=endpoint_of(*clients))
    # `openai_api_base` misses OPENAI_BASE_URL; only the SDK's clients know where requests go.
    base_url = endpoint_of(getattr(model, "root_client", None), getattr(model, "root_async_client", None))
    if not (base_url and _can_use_responses(model, keywords)):
        return ModelInfo(provider, name, api=COMPLETIONS, base_url=base_url)
    return ModelInfo(
        provider, name, api="" if model._llm_type == "xai-chat" else RESPONSES, base_url=base_url
    )


def bound_tools(model: AnyRunnable) -> list[Any]:
    """The tools that are bound to a model or to its fallbacks, in the vendor's format."""
    if isinstance(model, RunnableWithFallbacks):
        return [tool for member in model.runnables for tool in bound_tools(member)]
    if isinstance(model, RunnableBindingBase):
        return list(model.kwargs.get("tools") or bound_tools(model.bound))
    return []


def settings_of(model: AnyRunnable, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A model's parameters, as the keywords of one call leave them."""
    return {**vars(model), **getattr(model, "model_kwargs", {}), **keywords}


def _can_use_responses(model: BaseChatModel, keywords: Mapping[str, Any]) -> bool:
    if model._llm_type not in ("openai-chat", "azure-openai-chat", "xai-chat"):
        return False
    settings = settings_of(model, keywords)
    if (explicit := settings.get("use_responses_api")) is not None:
        return bool(explicit)
    already_there = settings.get("output_version") == "responses/v1" or settings.get("reasoning") is not None
    return already_there or all(settings.get(name) in (None, []) for name in _COMPLETIONS_ONLY)
