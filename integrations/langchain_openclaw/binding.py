"""A chat model that is given hosted or managed search anew on each call."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.tools import BaseTool

from langchain_openclaw.history import replayable
from langchain_openclaw.merging import AnyTool, merge_tools, name_of
from langchain_openclaw.models import AnyRunnable, bound_tools, configured, describe, settings_of
from langchain_openclaw.tools import WebTool
from langchain_openclaw.turns import Turn
from openclaw_tools import ApiKeys, ConfigError, FixedArguments, Native, ProviderChoice, WebClient
from openclaw_tools.tools import RoutingOptions, ToolPlan, ToolRouter, split_hosted

_CLIENT_KEYWORDS = {"allowed_domains", "blocked_domains", "config", "max_results"}


def bind_web_tools(
    model: AnyRunnable,
    tools: Sequence[AnyTool] = (),
    *,
    client: WebClient | None = None,
    provider: ProviderChoice = None,
    api_key: ApiKeys | None = None,
    native: Native = "auto",
    fetch: bool = False,
    agent: str | None = None,
    fixed: FixedArguments | None = None,
    **settings: Any,
) -> "WebBoundModel":
    """Bind tools to a model, and add its hosted search if it has one, otherwise the `web_search` tool.

    Each fallback of the model gets its own route. Run the model's tool calls with the result's `tools`.

    Args:
        client, provider, api_key, native, fetch, agent, fixed: As for `WebSearchMiddleware`.
        settings: As for `model.bind_tools`.

    Example:
        >>> bound = bind_web_tools(model, fetch=True)
        >>> reply = bound.invoke("What is new in Python?")
    """
    if not isinstance(model, Runnable):
        raise ConfigError("model must be a chat model. For a name, pass init_chat_model(name).")
    if unknown := settings.keys() & _CLIENT_KEYWORDS:  # they would go to the model's vendor
        raise ConfigError(f"{min(unknown)} goes on the client: client=WebClient({min(unknown)}=...).")
    options = RoutingOptions.of(client, provider, api_key, native, fetch, agent, fixed)
    router, merged = merge_tools(options, tools, bound_tools(model))
    return WebBoundModel(model, router, merged, settings)


@dataclass(eq=False, repr=False)
class WebBoundModel(Runnable[LanguageModelInput, AIMessage]):
    """A model with tools, whose web tools are decided on each call. `bind_web_tools` builds it.

    Attributes:
        candidates: The tools from which each call's are chosen.
        on_plan: For the middleware, which is told of each decision and enforces it on the tool calls.
    """

    model: AnyRunnable
    router: ToolRouter
    candidates: Sequence[AnyTool]
    settings: Mapping[str, Any] = field(default_factory=dict)
    on_plan: Callable[[ToolPlan], object] | None = None
    name: str | None = None

    @property
    def tools(self) -> list[BaseTool | Callable[..., Any]]:
        """For a `ToolNode`: every tool that runs on this side, less those that the config rules out."""
        runnable = (tool for tool in split_hosted(self.candidates)[1] if not isinstance(tool, dict))
        return [t for t in runnable if not (isinstance(t, BaseTool) and self.router.obstacle(t.name))]

    def bind_tools(self, *tools: object, **settings: object) -> NoReturn:
        raise ConfigError(
            "Binding again would drop search. Pass every tool to bind_web_tools(model, tools), "
            "or give create_agent the plain model and middleware=[WebSearchMiddleware()]."
        )

    def invoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        model = configured(self.model, config)
        if wrapper := self._rewrapped(model):
            return wrapper.invoke(input, config, **kwargs)
        bound, plan, turn = self._route(model, input, kwargs)
        with self._catching_refusal(plan, turn):
            while turn.is_open:
                turn.add(bound.invoke(turn.messages, config, **turn.keywords))
            return turn.reply
        return self.invoke(input, config, **kwargs)

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        model = configured(self.model, config)
        if wrapper := self._rewrapped(model):
            return await wrapper.ainvoke(input, config, **kwargs)
        bound, plan, turn = self._route(model, input, kwargs)
        with self._catching_refusal(plan, turn):
            while turn.is_open:
                turn.add(await bound.ainvoke(turn.messages, config, **turn.keywords))
            return turn.reply
        return await self.ainvoke(input, config, **kwargs)

    def stream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[AIMessage]:
        model = configured(self.model, config)
        if wrapper := self._rewrapped(model):
            yield from wrapper.stream(input, config, **kwargs)
            return
        bound, plan, turn = self._route(model, input, kwargs)
        with self._catching_refusal(plan, turn):
            while turn.is_open:
                for chunk in bound.stream(turn.messages, config, **turn.keywords):
                    yield from turn.add_chunk(chunk)
                turn.end_part()
            return
        yield from self.stream(input, config, **kwargs)

    async def astream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessage]:
        model = configured(self.model, config)
        if wrapper := self._rewrapped(model):
            async for chunk in wrapper.astream(input, config, **kwargs):
                yield chunk
            return
        bound, plan, turn = self._route(model, input, kwargs)
        with self._catching_refusal(plan, turn):
            while turn.is_open:
                async for chunk in bound.astream(turn.messages, config, **turn.keywords):
                    for passed in turn.add_chunk(chunk):
                        yield passed
                turn.end_part()
            return
        async for chunk in self.astream(input, config, **kwargs):
            yield chunk

    def _rewrapped(self, model: AnyRunnable) -> Runnable[LanguageModelInput, AIMessage] | None:
        """Rebuild a wrapper with each of its models bound apart, so that none shares a decision."""
        if isinstance(model, RunnableWithFallbacks):
            first, *others = (replace(self, model=member) for member in model.runnables)
            return model.model_copy(update={"runnable": first, "fallbacks": others})
        if isinstance(model, RunnableBindingBase):
            return model.model_copy(update={"bound": replace(self, model=model.bound)})
        return None

    def _route(
        self, model: Any, input: LanguageModelInput, keywords: Mapping[str, Any]
    ) -> tuple[AnyRunnable, ToolPlan, Turn]:
        if not hasattr(model, "bind_tools"):
            raise ConfigError(f"A {type(model).__name__} takes no tools. Bind the chat model, then chain it.")
        keywords, settings = dict(keywords), dict(self.settings)
        earlier = keywords.pop("tools", ())
        all_settings = settings_of(model, settings | keywords)
        if split_hosted(all_settings.get("tools") or ())[0] or (all_settings.get("extra_body") or {}).get(
            "tools"
        ):
            raise ConfigError("model_kwargs or extra_body has tools. Pass them with the other tools instead.")

        # `create_agent` drops what was bound beforehand, and so does the middleware.
        hosted, functions = split_hosted(self.candidates if self.on_plan else self._with_earlier(earlier))
        names = [name for name in map(name_of, functions) if name]
        plan = self.router.plan(describe(model, settings | keywords), names, hosted, all_settings)
        if self.on_plan:
            self.on_plan(plan)
        elif plan.limits != self.router.limits:  # `tools` would not keep to them
            raise ConfigError(
                "A hosted tool with filters came with the call. Pass it to bind_web_tools instead."
            )

        choice = plan.tool_choice(keywords.pop("tool_choice", settings.pop("tool_choice", None)))
        functions = [tool for tool in functions if name_of(tool) not in plan.obstacles]
        bound = _bind(model, functions, plan, {**settings, **({"tool_choice": choice} if choice else {})})
        return bound, plan, Turn(plan, replayable(input, plan), keywords | plan.adjusted(all_settings))

    def _with_earlier(self, earlier: Sequence[Any]) -> list[Any]:
        """The tools that were bound beforehand, then the candidates, which replace those of their name."""
        hosted, functions = split_hosted(earlier)
        names = set(map(name_of, split_hosted(self.candidates)[1])) - {""}
        functions = [tool for tool in functions if name_of(tool) not in names]
        if any(self.router.is_ours(_parameters(tool)) for tool in functions):
            raise ConfigError("A web tool is bound to the model already. Pass it to bind_web_tools instead.")
        return [*functions, *(tool.entry for tool in hosted), *self.candidates]

    @contextmanager
    def _catching_refusal(self, plan: ToolPlan, turn: Turn) -> Iterator[None]:
        """Swallow a refusal of hosted search, after which the same call takes the managed route."""
        try:
            yield
        except Exception as error:
            if turn.has_begun or not self.router.falls_back(plan, error):
                raise


def _bind(model: Any, functions: Sequence[Any], plan: ToolPlan, settings: Mapping[str, Any]) -> AnyRunnable:
    if not (functions or plan.hosted):  # vendors refuse an empty list, and the settings that go with a list
        for_tools = {"parallel_tool_calls", "strict", "tool_choice"}
        plain: AnyRunnable = model.bind(**{key: settings[key] for key in settings.keys() - for_tools})
        return plain
    hosted = [entry for kind, entry in plan.hosted.items() if kind != "x_search"]
    bound: AnyRunnable = model.bind_tools([*functions, *hosted], **settings)
    # Only the model's class knows when it makes tools strict, as `ChatOpenAI` does for a response format.
    strict = {name_of(tool) for tool in bound_tools(bound) if _function(tool).get("strict")}
    if any(isinstance(tool, WebTool) and tool.name in strict for tool in functions):
        nullable = [
            t.redefined(replace(t.tool, strict=True)) if isinstance(t, WebTool) else t for t in functions
        ]
        bound = model.bind_tools([*nullable, *hosted], **settings)
    if "x_search" in plan.hosted:  # `bind_tools` does not know it
        bound = bound.bind(tools=[*bound_tools(bound), plan.hosted["x_search"]])
    return bound


def _function(tool: object) -> Mapping[str, Any]:
    """The function of a bound tool in OpenAI's format."""
    return (tool.get("function") if isinstance(tool, Mapping) else None) or {}


def _parameters(tool: object) -> Mapping[str, Any]:
    """The JSON schema of a bound tool, in OpenAI's format or Anthropic's."""
    described = _function(tool) or (tool if isinstance(tool, Mapping) else {})
    return described.get("parameters") or described.get("input_schema") or {}
