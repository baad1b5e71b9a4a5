"""Hosted search on a copy of the LLM if it has that, otherwise our tool."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from llama_index.core.llms import LLM
from llama_index.core.tools import BaseTool

from llama_index.tools.openclaw.models import model_info
from llama_index.tools.openclaw.sdk import HostedCalls, detach
from llama_index.tools.openclaw.tools import WebFunctionTool
from openclaw_tools import ApiKeys, ConfigError, FixedArguments, Native, ProviderChoice, ToolDef, WebClient
from openclaw_tools.tools import RoutingOptions, ToolPlan, ToolRouter, split_hosted

L = TypeVar("L", bound=LLM)
AnyTool = BaseTool | Callable[..., Any]
"""Anything that an agent takes as a tool."""


def with_web_tools(
    llm: L,
    tools: Sequence[AnyTool] = (),
    *,
    client: WebClient | None = None,
    provider: ProviderChoice = None,
    api_key: ApiKeys | None = None,
    native: Native = "auto",
    fetch: bool = False,
    agent: str | None = None,
    fixed: FixedArguments | None = None,
) -> tuple[L, list[AnyTool]]:
    """Return an LLM and tools for an agent: with hosted search if the LLM has it, otherwise `web_search`.

    `llm` itself is not changed. If `web_search` could take over after the vendor refused hosted search, it
    is among the tools, and the LLM leaves it out of its requests until then.

    Args:
        client, provider, api_key: For managed search. One of our search tools in `tools` overrides them.
        native: `"auto"` uses OpenAI's hosted search, and `"any"` Anthropic's and xAI's as well.
            `"always"` is as `"auto"`, and trusts Azure and gateways to host it. `"never"` rules it out.
        fetch: Add `web_fetch` too.
        agent: The entry of `agents.entries` whose tool policy applies as well.
        fixed: Arguments that the model cannot change, as in `{"web_search": {"fetch_pages": True}}`.
            Any but `domain_filter` rules out hosted search.

    Example:
        >>> llm, tools = with_web_tools(OpenAIResponses("gpt-5.5"), fetch=True)
        >>> agent = FunctionAgent(llm=llm, tools=tools)
    """
    if not isinstance(llm, LLM):
        raise ConfigError("llm must be a LlamaIndex LLM, such as OpenAIResponses().")
    if "tools" in (getattr(llm, "additional_kwargs", None) or ()):
        field = "tools" if hasattr(llm, "tools") else "built_in_tools"
        raise ConfigError(f"additional_kwargs has tools, which replace all others. Move them to {field}.")
    hosted, built_in = split_hosted(_built_in_tools(llm))
    router = ToolRouter(
        RoutingOptions.of(client, provider, api_key, native, fetch, agent, fixed),
        [tool.tool for tool in tools if isinstance(tool, WebFunctionTool)],
        [_name(tool) for tool in tools if not isinstance(tool, WebFunctionTool)],
        hosted,
    )
    is_strict = bool(getattr(llm, "strict", False))
    candidates = [
        _redefined(tool, router.limited(tool.tool), is_strict) if isinstance(tool, WebFunctionTool) else tool
        for tool in (*tools, *map(WebFunctionTool, router.added))
    ]
    plan = router.plan(model_info(llm), [_name(tool) for tool in candidates], hosted)

    routed = (
        _with_built_in_tools(llm, [*built_in, *plan.hosted.values()], plan) if hosted or plan.hosted else llm
    )
    standby = None
    if plan.hosted and hasattr(routed, "_aclient"):
        standby = router.search_name if router.can_fall_back(plan) else None
        HostedCalls(router, plan, standby).attach(routed)
    return routed, [tool for tool in candidates if _name(tool) not in plan.obstacles.keys() - {standby}]


def _name(tool: AnyTool) -> str:
    return tool.metadata.get_name() if isinstance(tool, BaseTool) else getattr(tool, "__name__", "")


def _redefined(tool: WebFunctionTool, definition: ToolDef, is_strict: bool) -> WebFunctionTool:
    """A tool that runs another definition, under the name and the description that it had."""
    definition = replace(definition, strict=definition.strict or is_strict)
    if definition == tool.tool:
        return tool
    metadata = tool.metadata
    if definition.schema != tool.tool.schema:
        kept = {name: getattr(metadata, name) for name in ("name", "description", "return_direct")}
        metadata = replace(WebFunctionTool(definition).metadata, **kept)
    redefined = WebFunctionTool(definition, metadata)
    redefined.partial_params = tool.partial_params
    return redefined


def _built_in_tools(llm: Any) -> list[Any]:
    """The tools that an LLM sends with every call. Each vendor's class has its own place for them."""
    if hasattr(llm, "_generation_config"):
        return list((llm._generation_config or {}).get("tools") or ())
    return list(getattr(llm, "built_in_tools", None) or getattr(llm, "tools", None) or ())


def _with_built_in_tools(llm: Any, tools: list[Any], plan: ToolPlan) -> Any:
    copied = llm.model_copy()
    detach(copied)
    if hasattr(llm, "_generation_config"):
        copied._generation_config = {**llm._generation_config, "tools": tools or None}
        copied.built_in_tool = llm.built_in_tool if tools else None
    elif hasattr(llm, "built_in_tools"):
        copied.built_in_tools = tools
        copied.additional_kwargs = llm.additional_kwargs | plan.adjusted(llm.additional_kwargs)
        effort = plan.adjusted({"reasoning": llm.reasoning_options})
        copied.reasoning_options = effort.get("reasoning", llm.reasoning_options)
    else:
        copied.tools = tools
    return copied
