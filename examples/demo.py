"""From a question to a cited answer, with one search that reads its pages. No model is needed."""

import re
import sys
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from langchain_openclaw import WebSearchTool, extract_citations
from llama_index.tools.openclaw import WebToolSpec
from openclaw_tools import ConfigError, WebClient, check_citations
from openclaw_tools.testing import Sandbox

READING: dict[str, Any] = {"fetch_pages": True, "count": 3, "max_chars": 1500}


class Quoter(BaseChatModel):
    """Stands in for a model: it searches, then quotes the sentence that is closest to the question."""

    @property
    def _llm_type(self) -> str:
        return "quoter"

    def bind_tools(self, tools: Any, **settings: Any) -> "Quoter":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        question, last = messages[0].text, messages[-1]
        if isinstance(last, ToolMessage):
            reply = AIMessage(best_quote(question, last.artifact))
        else:
            reply = AIMessage("", tool_calls=[{"name": "web_search", "args": {"query": question}, "id": "1"}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


def best_quote(question: str, found: dict[str, Any]) -> str:
    answered = [{**source, "snippet": found["content"]} for source in found.get("citations", [])[:1]]
    stems = {word[:5] for word in re.findall(r"\w{4,}", question.lower())}
    quotes = [
        (sum(stem in sentence.lower() for stem in stems), " ".join(sentence.split()), row["url"])
        for row in found.get("results", answered)
        for sentence in re.findall(r"[A-Z][^.<>#\[\]]{30,300}\.", row.get("snippet", "").partition("---")[2])
    ]
    _, sentence, url = max(quotes, key=lambda quote: quote[0], default=(0, "", ""))
    return f"“{sentence}” {url}" if sentence else "The search found nothing to quote."


def main(question: str) -> None:
    try:
        search = WebSearchTool(**READING)
    except ConfigError as error:
        print(f"{error}\n\nUsing the offline sandbox instead: these pages are not from the web.")
        search = WebSearchTool(client=WebClient(transport=Sandbox(), config={}), **READING)

    state = create_agent(Quoter(), tools=[search]).invoke(
        {"messages": [{"role": "user", "content": question}]}
    )
    *_, found, reply = state["messages"]
    print(f"\n== What a LangChain agent reads after one call of web_search({question!r})\n{found.text}")
    if found.status == "error":
        sys.exit(1)

    spec = WebToolSpec(client=search.client, include=["web_search"], fixed={"web_search": READING})
    cached = spec.to_tool_list()[0].call(query=question).raw_output.get("cached", False)
    print(f"\n== The same call from LlamaIndex shares the cache: cached={cached}")

    print("\n== The answer with its checked citation. A script picked the sentence, in place of a model.")
    answer = check_citations(reply.text, extract_citations(state))
    print(answer.to_markdown())

    print("\n== What each cited page said, and a link to that place")
    for claim in answer.claims:
        print(f"[{claim.number}] {claim.link}")
        print(f"“{claim.quote}”" if claim.quote else "The provider returned none of this page's text.")


if __name__ == "__main__":
    main(sys.argv[1])
