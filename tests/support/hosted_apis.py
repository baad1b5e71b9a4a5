"""Anthropic's and Gemini's APIs as a test scripts them, and the frameworks' real model classes over them."""

import json

import anthropic
import httpx
from google import genai
from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from llama_index.llms.anthropic import Anthropic

from tests.support.models import http_library
from tests.support.needs import unavailable
from tests.support.vendors import KEY

http = http_library(anthropic)

CLAUDE_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
CLAUDE_FETCH = {"type": "web_fetch_20250910", "name": "web_fetch"}
PAGE = "https://docs.example.com/tides"


def text(words="Done.", url=None):
    place = {"type": "web_search_result_location", "cited_text": "06:12", "encrypted_index": "secret-index"}
    return {
        "type": "text",
        "text": words,
        **({"citations": [{**place, "url": url, "title": "Tides"}]} if url else {}),
    }


def searching(number=1):
    return {
        "type": "server_tool_use",
        "id": f"srvtoolu_{number}",
        "name": "web_search",
        "input": {"query": "tides"},
    }


def found(number=1, error=None):
    page = {"type": "web_search_result", "url": PAGE, "title": "Tides", "encrypted_content": "secret-page"}
    content = {"type": "web_search_tool_result_error", "error_code": error} if error else [page]
    return {"type": "web_search_tool_result", "tool_use_id": f"srvtoolu_{number}", "content": content}


def uses(name, **arguments):
    return {"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}


def message(blocks):
    """As the real API does, it pauses a reply that ends in a search with no result."""
    reason = {"server_tool_use": "pause_turn", "tool_use": "tool_use"}.get(blocks[-1]["type"], "end_turn")
    fixed = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    return {
        **fixed,
        "content": blocks,
        "stop_reason": reason,
        "usage": {"input_tokens": 10, "output_tokens": 1},
    }


def message_stream(blocks):
    whole = message(blocks)
    events = [{"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        start, deltas = block, []
        if block["type"] == "text":
            start = {"type": "text", "text": ""}
            deltas = [{"type": "citations_delta", "citation": mark} for mark in block.get("citations", ())]
            deltas.append({"type": "text_delta", "text": block["text"]})
        elif "input" in block:
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events.append(
        {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
    )
    events.append({"type": "message_stop"})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def saved(library, path):
    kind = "text/event-stream" if path.suffix == ".sse" else "application/json"
    return library.Response(200, content=path.read_bytes(), headers={"content-type": kind})


class AnthropicApi(http.MockTransport):
    """Gives its replies in turn, then repeats the last: blocks, an error's text, or a saved file."""

    def __init__(self, *replies):
        super().__init__(self.answer)
        self.replies, self.bodies = list(replies or [[text()]]), []

    def answer(self, request):
        self.bodies.append(body := json.loads(request.content))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, str):
            return http.Response(400, json={"type": "error", "error": {"message": reply}})
        if not isinstance(reply, list):
            return saved(http, reply)
        if body.get("stream"):
            return http.Response(
                200, text=message_stream(reply), headers={"content-type": "text/event-stream"}
            )
        return http.Response(200, json=message(reply))

    @property
    def offers(self):
        """For each request, its functions by name and its hosted tools whole."""
        return [[t["name"] if "input_schema" in t else t for t in b.get("tools") or ()] for b in self.bodies]

    def chat_model(self, model="claude-sonnet-4-5", **keywords):
        clients = {
            "http_client": http.Client(transport=self),
            "http_async_client": http.AsyncClient(transport=self),
        }
        return ChatAnthropic(model=model, api_key=KEY, max_retries=0, **clients, **keywords)

    def llm(self, model="claude-sonnet-4-5", **keywords):
        llm = Anthropic(model=model, api_key=KEY, max_retries=0, **keywords)
        llm._client = llm._client.copy(http_client=http.Client(transport=self))  # the class takes no client
        llm._aclient = llm._aclient.copy(http_client=http.AsyncClient(transport=self))
        return llm


class GeminiApi(httpx.MockTransport):
    """Answers every request with a saved file, or else with a word."""

    def __init__(self, path=None):
        super().__init__(self.answer)
        self.path, self.bodies = path, []

    def answer(self, request):
        self.bodies.append(json.loads(request.content))
        said = {"content": {"role": "model", "parts": [{"text": "Done."}]}, "finishReason": "STOP"}
        return saved(httpx, self.path) if self.path else httpx.Response(200, json={"candidates": [said]})

    @property
    def offers(self):
        """For each request, its functions by name and its hosted tools by their key."""

        def names(tool):
            return [function["name"] for function in tool.get("functionDeclarations", ())] or list(tool)

        return [[name for tool in body.get("tools") or () for name in names(tool)] for body in self.bodies]

    def chat_model(self, model="gemini-2.5-pro", **keywords):
        return ChatGoogleGenerativeAI(model=model, api_key=KEY, client_args={"transport": self}, **keywords)

    def llm(self, **keywords):
        try:
            from llama_index.llms.google_genai import GoogleGenAI
        except ModuleNotFoundError:
            unavailable('needs llama-index-llms-google-genai (pip install ".[dev]")')
        llm = GoogleGenAI("gemini-2.5-pro", api_key=KEY, max_tokens=100, context_window=10_000, **keywords)
        transport = {"transport": self}
        llm._client = genai.Client(
            api_key=KEY, http_options={"client_args": transport, "async_client_args": transport}
        )
        return llm
