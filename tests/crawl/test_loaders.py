"""The site loaders and `split="sections"`, in the frameworks' own pipelines."""

import pickle

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.readers import ReaderConfig
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore

from langchain_openclaw import SiteLoader, WebLoader
from llama_index.tools.openclaw import SiteReader, WebReader
from openclaw_tools import ConfigError
from tests.support.sites import client

pytestmark = pytest.mark.filterwarnings("ignore:Using SHA-1")


def guide(time="06:12", updated="2026-01-05"):
    return f"""<title>Harbour guide</title><meta property="article:modified_time" content="{updated}"><main>
        <h1 id="top">Guide</h1><p>All that a visitor to the harbour needs to know.</p>
        <section id="tides"><h2>Tides</h2>
        <h3 id="high water">High <code>water</code></h3><p>It is at {time}.</p>
        <pre># not a heading</pre>
        <h3>Notes</h3><p>Tides vary.</p><h3 id="n2">Notes</h3><p>Winds too.</p></section>
        <h2 id="fees">Fees</h2><p>A night costs 12 euros.</p></main>"""


@pytest.fixture(autouse=True)
def pages(docs):
    docs.page("", "guide")
    docs.file("guide", guide())


LOADS = {
    "SiteLoader": lambda url, **keywords: SiteLoader(url, include="guide", **keywords).load(),
    "SiteReader": lambda url, **keywords: SiteReader(include="guide", **keywords).load_data(url),
    "WebLoader": lambda url, **keywords: WebLoader(url, **keywords).load(),
    "WebReader": lambda url, **keywords: WebReader(**keywords).load_data(url),
}


@pytest.mark.parametrize("load", LOADS.values(), ids=LOADS)
def test_sections_have_their_anchor_and_headings_and_lose_no_text(docs, web, load):
    def text(document):
        return getattr(document, "page_content", None) or document.text

    url = f"{docs.url}guide"
    [whole], sections = load(url, client=web), load(url, client=web, split="sections")
    assert [(s.metadata["url"].removeprefix(url), s.metadata["headings"]) for s in sections] == [
        ("#top", "Guide"),
        ("#high%20water", "Guide > Tides > High water"),
        ("#tides", "Guide > Tides > Notes"),
        ("#n2", "Guide > Tides > Notes"),
        ("#fees", "Guide > Fees"),
    ]
    assert "\n\n".join(map(text, sections)) == text(whole)
    assert {section.metadata["source"] for section in sections} == {url}
    assert len({getattr(section, "id_", None) or section.id for section in sections}) == 5


def langchain_index(docs, store):
    records, vectors = InMemoryRecordManager("docs"), InMemoryVectorStore(DeterministicFakeEmbedding(size=4))

    def run():
        loader = SiteLoader(docs.url, client=client(), store=store, split="sections")
        return index(loader, records, vectors, cleanup="full")["num_added"], len(vectors.store)

    return run


def llamaindex_pipeline(docs, store):
    reader = SiteReader(client=client(), store=store, split="sections")
    pipeline = IngestionPipeline(
        readers=[ReaderConfig(reader=reader, reader_args=[docs.url])],
        transformations=[MockEmbedding(embed_dim=4)],
        docstore=SimpleDocumentStore(),
        docstore_strategy=DocstoreStrategy.UPSERTS_AND_DELETE,
        vector_store=SimpleVectorStore(),
    )
    return lambda: (len(pipeline.run()), len(pipeline.docstore.docs))


@pytest.mark.parametrize("build", [langchain_index, llamaindex_pipeline])
def test_an_index_embeds_only_the_section_that_changed(docs, store, build):
    run = build(docs, store)
    assert run() == (6, 6)
    assert run() == (0, 6)
    docs.file("guide", guide("07:03", updated="2026-02-01"))
    assert run() == (1, 6)
    docs.status("guide", 503, retry_after="0")
    assert run() == (0, 6)
    docs.status("guide", 404)
    assert run() == (0, 1)


async def test_the_async_loads_report_failures(docs, web):
    docs.page("", "guide", "missing")
    loader, reader = SiteLoader(docs.url, client=web), SiteReader(client=web)
    assert (len(await loader.aload()), len(await reader.aload_data(docs.url))) == (2, 2)
    for site in (loader, reader):
        assert (docs.failed(site), site.gone, site.complete) == (["missing"], [], True)


@pytest.mark.parametrize("kind", [SiteReader, WebReader])
def test_a_reader_fits_reader_config_and_dumps_no_key(docs, kind):
    reader = kind(client=client(provider="brave", api_key="the-secret-key"))
    config = ReaderConfig(reader=reader, reader_args=[docs.url])
    assert config.read()[0].metadata["title"] == "Home"
    assert "the-secret-key" not in f"{config.to_dict()} {reader.to_json()} {reader!r}"
    assert pickle.loads(pickle.dumps(reader)).load_data(docs.url)[0].metadata["title"] == "Home"


def test_wrong_keywords_are_refused_at_once():
    with pytest.raises(ConfigError, match="split"):
        SiteReader(split="pages")
    with pytest.raises(ConfigError, match="extract_mode"):
        WebLoader([], split="sections", extract_mode="text")
    with pytest.raises(TypeError, match="max_pages"):
        SiteLoader("https://docs.example/", max_page=3)
