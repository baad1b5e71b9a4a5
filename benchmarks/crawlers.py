"""One crawl in a process of its own: `python -m benchmarks.crawlers NAME URL FILE`. It prints its figures."""

import importlib
import json
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Crawler = Callable[[str, str], list[str]]
"""Takes the start and a file to write, and returns the URLs of the pages."""


def ours() -> Crawler:
    import openclaw_tools

    web = openclaw_tools.WebClient(config={}, private_hosts=["127.0.0.1"])
    return lambda url, file: [
        page.url for page in web.crawl(url, max_pages=20_000, store=file, progress=False)
    ]


def scrapy_with_trafilatura() -> Crawler:
    """It follows links and the sitemap, and writes each page's Markdown to a file of JSON lines."""
    import scrapy
    import trafilatura
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    def crawl(url: str, file: str) -> list[str]:
        urls, links = [], LinkExtractor(allow=f"^{re.escape(url)}")

        class Spider(scrapy.Spider):
            name = "manual"
            start_urls = [url, f"{url}sitemap.xml"]

            def parse(self, response: Any) -> Iterator[Any]:
                if response.url.endswith("sitemap.xml"):
                    yield from map(scrapy.Request, re.findall("<loc>(.*?)</loc>", response.text))
                elif isinstance(response, scrapy.http.HtmlResponse):
                    urls.append(response.url)
                    text = trafilatura.extract(response.text, output_format="markdown", include_links=True)
                    yield {"url": response.url, "text": text}
                    yield from response.follow_all(links.extract_links(response))

        process = CrawlerProcess(
            {
                "ROBOTSTXT_OBEY": True,
                "CONCURRENT_REQUESTS_PER_DOMAIN": 6,
                "DOWNLOAD_DELAY": 0,
                "LOG_ENABLED": False,
                "TELNETCONSOLE_ENABLED": False,
                "FEEDS": {file: {"format": "jsonlines"}},
            }
        )
        process.crawl(Spider)
        process.start()
        return urls

    return crawl


def time_imports() -> list[float]:
    """A list that gains the CPU seconds of each import from now on. Both crawlers import as they go."""
    seconds, importing = [], threading.local()
    load = importlib._bootstrap._find_and_load  # every import comes through here

    def timed(*arguments: Any) -> Any:
        if getattr(importing, "is_nested", False):
            return load(*arguments)
        importing.is_nested, began = True, time.thread_time()
        try:
            return load(*arguments)
        finally:
            importing.is_nested = False
            seconds.append(time.thread_time() - began)

    importlib._bootstrap._find_and_load = timed
    return seconds


CRAWLERS = {"ours": ours, "scrapy": scrapy_with_trafilatura}

if __name__ == "__main__":
    name, url, file = sys.argv[1:]
    crawl = CRAWLERS[name]()
    imports, began = time_imports(), time.process_time()
    urls = crawl(url, file)
    cpu_s = time.process_time() - began - sum(imports)
    # `getrusage` would count the memory of the process that started this one.
    [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps({"urls": urls, "cpu_s": cpu_s, "peak_mb": int(peak_kb) / 1024}))
