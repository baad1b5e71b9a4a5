"""Hosted or managed search for `create_agent`, decided on every model call."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import Command

from langchain_openclaw.binding import WebBoundModel
from langchain_openclaw.citations import SOURCES_KEY, as_state
from langchain_openclaw.merging import AnyTool, merge_tools, name_of
from langchain_openclaw.models import AnyRunnable
from langchain_openclaw.runs import run_client
from langchain_openclaw.tools import WebTool
from openclaw_tools import ApiKeys, FixedArguments, ModelInfo, Native, ProviderChoice, WebClient
from openclaw_tools.tools import DomainLimit, RoutingOptions, ToolPlan, ToolRouter, split_hosted

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_Result = _Response | ExtendedModelResponse[Any]
_ToolReply = ToolMessage | Command[Any]
_Sources = list[dict[str, Any]]

# These are kept in a reply's metadata, which survives a checkpoint between the model's call and the tool's.
_OBSTACLES_KEY = "web_tool_obstacles"
_LIMITS_KEY = "web_tool_limits"


def _add_sources(kept: _Sources, new: _Sources) -> _Sources:
    return [*kept, *(source for source in new if source not in kept)]


class _State(AgentState[Any]):
    web_sources: NotRequired[Annotated[_Sources, _add_sources]]


class WebSearchMiddleware(AgentMiddleware[Any, Any, Any]):
    """Add web search to an agent: the model's hosted search if it has one, otherwise the `web_search` tool.

    Middleware order does not matter. The agent's state gains `web_sources`, from which `extract_citations`
    still has the sources of messages that were summarized away. This class needs langchain 1.2.16 or later.

    Args:
        client, provider, api_key: For managed search. A search tool of ours in the agent overrides them.
        native: `"auto"` uses OpenAI's hosted search, and `"any"` Anthropic's and xAI's as well.
            `"always"` is as `"auto"`, and trusts Azure and gateways to host it. `"never"` rules it out.
        fetch: Add `web_fetch` too.
        agent: The entry of `agents.entries` whose tool policy applies as well.
        fixed: Arguments that the model cannot change, as in `{"web_search": {"fetch_pages": True}}`.
            Any but `domain_filter` rules out hosted search.

    Example:
        >>> agent = create_agent(model, middleware=[WebSearchMiddleware(fetch=True)])
    """

    state_schema = _State

    def __init__(
        self,
        *,
        client: WebClient | None = None,
        provider: ProviderChoice = None,
        api_key: ApiKeys | None = None,
        native: Native = "auto",
        fetch: bool = False,
        agent: str | None = None,
        fixed: FixedArguments | None = None,
    ) -> None:
        self._options = RoutingOptions.of(client, provider, api_key, native, fetch, agent, fixed)
        self.tools = [WebTool(tool) for tool in ToolRouter(self._options).added]

    def wrap_model_call(self, request: _Request, handler: Callable[[_Request], _Response]) -> _Result:
        routed, call = self._routed(request)
        return _with_sources(request, call.stamp(handler(routed)))

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> _Result:
        routed, call = self._routed(request)
        return _with_sources(request, call.stamp(await handler(routed)))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolReply]
    ) -> _ToolReply:
        checked = self._checked(request)
        return checked if isinstance(checked, ToolMessage) else handler(checked)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolReply]]
    ) -> _ToolReply:
        checked = self._checked(request)
        return checked if isinstance(checked, ToolMessage) else await handler(checked)

    def _merge_tools(self, tools: Sequence[AnyTool]) -> tuple[ToolRouter, list[AnyTool]]:
        """Ours are made anew, since only now is it known whether the agent has a search tool of its own."""
        own = {id(tool) for tool in self.tools}
        options, tools = self._options, [tool for tool in tools if id(tool) not in own]
        if client := run_client():  # its limits bind hosted search too
            options = replace(options, client=client.within(options.client))
            tools = [t.redefined(t.tool.for_run(client)) if isinstance(t, WebTool) else t for t in tools]
        return merge_tools(options, tools)

    def _routed(self, request: _Request) -> tuple[_Request, "_ModelCall"]:
        router, tools = self._merge_tools(request.tools)
        filtered_out = {tool.name for tool in self.tools} - set(map(name_of, request.tools))
        tools = [tool for tool in tools if name_of(tool) not in filtered_out]
        call = _ModelCall(router, tools)
        values = {field.name: getattr(request, field.name) for field in fields(request)}
        values.update(model=_StandIn(request.model, call), tools=tools)
        return _RoutedRequest(**values), call

    def _checked(self, request: ToolCallRequest) -> ToolCallRequest | ToolMessage:
        """A tool that was hidden from the model would still run if the model named it."""
        name, call_id = request.tool_call["name"], request.tool_call["id"]
        router, tools = self._merge_tools(request.runtime.tools)
        tool = next((tool for tool in tools if isinstance(tool, WebTool) and tool.name == name), None)
        stamps = _metadata_of_caller(request)
        obstacle = stamps.get(_OBSTACLES_KEY, {}).get(name) or router.obstacle(name)
        if not obstacle and tool is None and any(request.tool is own for own in self.tools):
            obstacle = "The agent's own tool takes its place."
        if obstacle:
            text = f"{name} is not available. {obstacle}"
            return ToolMessage(text, tool_call_id=call_id, name=name, status="error")
        if tool is None:
            return request
        allowed, blocked = stamps.get(_LIMITS_KEY, {}).get(tool.tool.kind, ((), ()))
        within = tool.tool.within & DomainLimit(tuple(allowed), tuple(blocked))
        return request.override(tool=tool.redefined(replace(tool.tool, within=within)))


@dataclass
class _ModelCall:
    """One model call of an agent, with all its fallbacks."""

    router: ToolRouter
    tools: Sequence[AnyTool]
    last_plan: ToolPlan | None = None

    def bind(self, model: AnyRunnable, tools: Sequence[BaseTool], settings: dict[str, Any]) -> WebBoundModel:
        return WebBoundModel(model, self.router, tools, settings, self._note)

    def stamp(self, response: _Response) -> _Response:
        """Write on each reply what its tool calls must keep to."""
        for reply in response.result:
            if isinstance(reply, AIMessage) and reply.tool_calls:
                # With no plan, a later middleware built its own request, for a model that we never saw.
                plan = self.last_plan or self.router.plan(ModelInfo(""), (), split_hosted(self.tools)[0])
                limits = {kind: [[*limit.allowed], [*limit.blocked]] for kind, limit in plan.limits.items()}
                # All of them, since a tool that dispatches may stand for any.
                obstacles = {name: str(obstacle) for name, obstacle in plan.obstacles.items()}
                stamps = {_OBSTACLES_KEY: obstacles, _LIMITS_KEY: limits}
                reply.response_metadata |= {key: value for key, value in stamps.items() if value}
        return response

    def _note(self, plan: ToolPlan) -> None:
        self.last_plan = plan


class _StandIn:
    """A proxy for a model, which passes `isinstance` checks and binds tools by route.

    The hosted tool so travels with its model and never in `request.tools`,
    from where a later middleware could hand it to another model.
    """

    def __init__(self, model: Any, call: _ModelCall) -> None:
        self._stands_for: AnyRunnable = model._stands_for if type(model) is _StandIn else model
        self._call = call

    def bind_tools(self, tools: Sequence[BaseTool], **settings: Any) -> WebBoundModel:
        return self._call.bind(self._stands_for, tools, settings)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._stands_for)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_stands_for"), name)


class _RoutedRequest(ModelRequest[Any]):
    """A request in which a model that a later middleware swaps in, such as a fallback, gets its own route."""

    def override(self, **overrides: Any) -> _Request:
        if "model" in overrides:
            overrides["model"] = self._stand_in(overrides["model"])
        return super().override(**overrides)

    def __setattr__(self, name: str, value: Any) -> None:
        is_swap = name == "model" and hasattr(self, "model")  # assignment is deprecated, but still works
        super().__setattr__(name, self._stand_in(value) if is_swap else value)

    def _stand_in(self, model: AnyRunnable) -> _StandIn:
        return _StandIn(model, vars(self.model)["_call"])


def _with_sources(request: _Request, response: _Response) -> _Result:
    """Put the sources in the state, where they outlast their messages."""
    kept: Any = request.state.get(SOURCES_KEY, [])
    sources = as_state([*request.state["messages"], *response.result])
    new = [source for source in sources if source not in kept]
    return ExtendedModelResponse(response, Command(update={SOURCES_KEY: new})) if new else response


def _metadata_of_caller(request: ToolCallRequest) -> dict[str, Any]:
    """The metadata of the reply that made a tool call."""
    call_id = request.tool_call["id"]
    for message in reversed(request.state["messages"]):
        if isinstance(message, AIMessage) and any(call["id"] == call_id for call in message.tool_calls):
            return message.response_metadata
    return {}
