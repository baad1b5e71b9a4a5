import json

import pytest
from llama_index.core.utils import get_tokenizer

from openclaw_tools import Cause, WebClient
from openclaw_tools.providers import registry
from openclaw_tools.testing import Sandbox
from openclaw_tools.tools.catalog import CATALOG
from openclaw_tools.tools.definition import ToolDef
from tests.support.vendors import Vendor


def tool(provider, kind="web_search", **options):
    return ToolDef(kind, kind, WebClient(provider, transport=Sandbox(), config={}), **options)


def tokens(text):
    return len(get_tokenizer("gpt-4")(text))  # cl100k


@pytest.mark.parametrize("kind", CATALOG)
def test_schemas_are_flat_with_one_type_a_property(kind):
    for name, schema in tool("brave", kind).schema["properties"].items():
        assert schema.keys() <= {"type", "description", "enum", "items"}, name
        assert schema["type"] in ("string", "integer", "boolean", "array")
        assert ("items" in schema) == (schema["type"] == "array")


def test_the_strict_form_requires_everything_and_lets_filters_be_null():
    schema = tool("tavily", strict=True).schema
    assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    assert schema["properties"]["query"]["type"] == "string"
    assert schema["properties"]["freshness"]["type"] == ["string", "null"]
    assert None in schema["properties"]["freshness"]["enum"]


def test_a_schema_offers_only_what_works_and_the_rest_is_an_error():
    gemini = tool("gemini")
    assert list(gemini.schema["properties"]) == ["query", "freshness", "date_after", "date_before"]
    assert "does not support country" in gemini.call({"query": "q", "country": "US"}).content
    assert not gemini.call({"query": "q", "count": 3}).is_error


@pytest.mark.parametrize("provider", sorted(registry.BUILT_IN.keys() - {"codex"}))
def test_schema_tokens(provider):
    search = tool(provider)
    function = {"name": search.name, "description": search.description, "parameters": search.schema}
    assert tokens(json.dumps({"type": "function", "function": function})) <= (
        279 if provider == "tavily" else 350
    )


@pytest.mark.parametrize("name", ["tavily/search-general.json", "brave/web-hello-world.json"])
def test_five_results_cost_at_most_half_of_the_indented_json(corpus, name):
    output = (
        Vendor(json.loads((corpus / "replies" / name).read_bytes()))
        .client(name.partition("/")[0])
        .search("q")
    )
    assert output.count == 5
    assert tokens(output.to_text()) <= tokens(json.dumps(output.to_dict(), indent=2, ensure_ascii=False)) / 2


def test_json_output_is_the_artifact():
    result = tool("brave", output="json").call("class")
    assert json.loads(result.content) == result.artifact


@pytest.mark.parametrize("arguments", [None, ["q"], {"query": "q", 3: 1}])
def test_arguments_of_the_wrong_shape_are_an_error_result(arguments):
    assert "must be an object" in tool("brave").call(arguments).content


@pytest.mark.parametrize(
    ("kind", "keywords", "cause"),
    [
        ("web_search", {"config": {}}, Cause.NOT_SET_UP),
        ("web_fetch", {"config": {"tools": {"web": {"fetch": {"enabled": False}}}}}, Cause.TURNED_OFF),
        ("x_search", {"provider": "grok", "api_key": "k", "blocked_domains": ["x.com"]}, Cause.DOMAIN_LIMIT),
    ],
)
def test_an_obstacle_has_a_cause(kind, keywords, cause):
    assert ToolDef(kind, kind, WebClient(**keywords)).obstacle.cause is cause
