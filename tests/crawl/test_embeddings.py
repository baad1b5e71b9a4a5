"""Searching a crawl's file by meaning."""

import pickle
import threading

import pytest

from openclaw_tools import ConfigError, SiteSearch, WebClient

TOPICS = [("money", "price", "euros"), ("tide", "water", "flood"), ("walrus", "animal")]


class Model:
    """A vector has one number for each topic."""

    def __init__(self, topics=TOPICS):
        self.topics = topics
        self.given = []
        self.before_answering = None

    def __call__(self, texts):
        self.given += texts
        if self.before_answering:
            self.before_answering()
        return [
            [*(any(word in text.lower() for word in topic) for topic in self.topics), 0.1] for text in texts
        ]


@pytest.fixture
def crawl(docs, web, store):
    docs.page("", "fees", "tides")
    docs.page("fees", text="A berth is twelve euros a night.</p><h2>Dogs</h2><p>They stay on a lead.")
    docs.page("tides", text="High water is at 06:12, says form HB-2291.")

    def run():
        return list(web.crawl(docs.url, store=store))

    run()
    return run


def searcher(store, model, **keywords):
    return WebClient(SiteSearch(store, embed=model), config={}, **keywords)


def test_a_page_is_found_that_has_no_word_of_the_query(docs, crawl, store):
    assert WebClient(SiteSearch(store), config={}).search("what price").results == ()
    web = searcher(store, Model())
    assert web.search("what price").results[0].url == f"{docs.url}fees"
    read = web.search("what price", fetch_pages=True, max_chars=60)
    assert "twelve euros" in read.results[0].snippet
    assert read.notes == ()


def test_words_still_find_what_the_model_does_not_know(docs, crawl, store):
    web = searcher(store, lambda texts: [[1.0, 2.0]] * len(texts))
    assert web.search("HB-2291").results[0].url == f"{docs.url}tides"


def test_only_a_changed_section_is_embedded_again(docs, crawl, store):
    web = searcher(store, model := Model())
    docs.page("fees", text="A berth is twelve euros a night.</p><h2>Dogs</h2><p>A walrus may come too.")
    crawl()
    model.given.clear()
    assert "walrus" in web.search("animal").results[0].snippet
    assert model.given == ["fees\nfees Dogs\n## Dogs\n\nA walrus may come too.", "animal"]

    searcher(store, again := Model())
    assert len(again.given) == 1  # the probe that tells which model it is


def test_a_page_that_has_gone_is_not_found(docs, crawl, store):
    web = searcher(store, Model())
    docs.status("fees", 404)
    crawl()
    assert f"{docs.url}fees" not in [row.url for row in web.search("price").results]


def test_each_model_has_its_own_vectors(docs, crawl, store):
    first, second = searcher(store, Model()), searcher(store, Model([("0123",), ("price", "water")]))
    assert first.search("price").results[0].url == f"{docs.url}fees"
    assert second.search("price").results[0].url == f"{docs.url}tides"


@pytest.mark.parametrize("problem", ["failed", "was late"])
def test_a_search_goes_on_without_a_model_in_trouble(docs, crawl, store, problem):
    web, released = searcher(store, model := Model(), timeout=1), threading.Event()
    model.before_answering = (lambda: 1 / 0) if problem == "failed" else (lambda: released.wait(10))
    output = web.search("berth")
    released.set()
    assert output.results[0].url == f"{docs.url}fees"
    assert output.notes == (f"The embedding model {problem}, so pages were found by their words alone.",)


@pytest.mark.parametrize(
    "embed",
    ["all-MiniLM-L6-v2", lambda texts: [0.5, 0.5], lambda texts: None, lambda texts: [[float("nan")]]],
)
def test_what_is_no_embedding_function_is_refused(crawl, store, embed):
    with pytest.raises(ConfigError, match=r"embed must .*embed_documents"):
        SiteSearch(store, embed=embed)


def test_its_client_can_be_pickled(docs, crawl, store):
    assert pickle.loads(pickle.dumps(searcher(store, Model()))).search("price").results[0].title == "fees"
