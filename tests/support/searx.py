"""Debian's searx on loopback, with one offline engine over a SQLite file."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager

from tests.support.needs import program
from tests.support.servers import free_port, running

ROWS = [
    ("Tide tables", "https://example.org/tides", "High water at the harbour is at 06:12."),
    ("Ferry times", "https://example.org/ferries", "The ferry leaves the harbour hourly."),
]


@contextmanager
def searx(folder):
    command, port = program("searx-run"), free_port()
    with closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("CREATE TABLE pages (title, url, content)")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", ROWS)
    engine = {
        "name": "pages",
        "shortcut": "p",
        "engine": "sqlite",
        "categories": "general",
        "database": str(folder / "pages.db"),
        "query_str": "SELECT title, url, content FROM pages WHERE content LIKE '%' || :query || '%'",
    }
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": ""},
        "server": {
            "port": port,
            "bind_address": "127.0.0.1",
            "secret_key": "for tests",
            "base_url": False,
            "image_proxy": False,
            "http_protocol_version": "1.0",
            "method": "GET",
        },
        "ui": {
            "static_path": "/usr/share/python3-searx/static",
            "templates_path": "/usr/share/python3-searx/templates",
            "default_theme": "oscar",
            "default_locale": "",
        },
        "outgoing": {"request_timeout": 5, "useragent_suffix": ""},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": f"http://127.0.0.1:{port}/"},
        "default_doi_resolver": "none",
        "engines": [engine],
    }
    (folder / "settings.yml").write_text(json.dumps(settings))
    with running(
        [command], port, env={"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    ):
        yield f"http://127.0.0.1:{port}"
