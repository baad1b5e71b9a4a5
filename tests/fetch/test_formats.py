"""Documents that are not HTML, however the server labels them."""

import io
import json
import random
import re
import sys
import zipfile
from pathlib import Path

import pytest

from openclaw_tools.extraction.documents.reading import RawDocument
from openclaw_tools.extraction.result import UnreadableDocument
from tests.support import office, pdfs
from tests.support.fetching import served

OFFICE = {
    "docx": (
        office.docx("Up to 10", ("6.6", '<vertAlign w:val="superscript"/>'), " J", ("SECRET", "<vanish/>")),
        "Up to 10^6.6 J",
    ),
    "xlsx": (
        office.xlsx(
            {"Tides": [["Port", "Spring", "Neap"], ["Leith", None, 2.1]], "Notes": [["SECRET"]]}, ["Notes"]
        ),
        "## Tides\n\n| Port | Spring | Neap |\n| --- | --- | --- |\n| Leith |  | 2.1 |",
    ),
    "pptx": (office.pptx("High water", "Low water"), "High water\n\n---\n\nLow water"),
}


FILE_KINDS = Path(__file__).with_name("file_kinds")
EXPECTED = json.loads((FILE_KINDS / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_file_kind(name):
    expected = EXPECTED[name]
    text = served((FILE_KINDS / name).read_bytes(), expected["content_type"]).text
    assert [pattern for pattern in expected["must"] if not re.search(pattern, text)] == []
    assert [pattern for pattern in expected["must_not"] if re.search(pattern, text)] == []


def test_a_document_of_nearly_50_mb_is_read():
    picture = random.Random(0).randbytes(49_000_000)
    assert (
        served(
            pdfs.plain_pdf("Report").replace(b"xref", b"%" + picture.hex()[::2].encode() + b"\nxref", 1),
            "application/pdf",
        ).text
        == "Report"
    )
    with zipfile.ZipFile(deck := io.BytesIO(office.pptx("Deck")), "a") as archive:
        archive.writestr("ppt/media/image1.png", picture)
    assert served(deck.getvalue(), office.TYPES["pptx"]).text == "Deck"


@pytest.mark.parametrize("format", OFFICE)
@pytest.mark.parametrize(
    "label", [None, "application/octet-stream", "application/vnd.ms-excel", "text/plain"]
)
def test_an_office_file_is_known_by_its_content(format, label):
    body, text = OFFICE[format]
    page = served(body, label or office.TYPES[format])
    assert (page.extractor, page.text) == (format, text)


def test_an_office_file_that_is_labelled_as_an_archive_is_known_by_its_name():
    body, text = OFFICE["docx"]
    assert served(body, "application/zip", "https://example.com/a.docx").text == text


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "office_oxide", None)
    monkeypatch.delitem(sys.modules, "openclaw_tools.extraction.documents.office", raising=False)
    with pytest.raises(UnreadableDocument, match=r"openclaw-tools\[documents\]"):
        RawDocument(OFFICE["docx"][0], "office", "").read()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (OFFICE["docx"][0][:-40], "damaged"),
        (office.docx("tide " * 5_000_000), "unpacks to more than"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (office.archive({"photo.jpg": "JFIF"}), "binary content"),
    ],
    ids=["cut off", "bomb", "encrypted", "another archive"],
)
def test_an_office_file_that_cannot_be_read_says_why(body, cause):
    assert cause in served(body, "application/octet-stream").message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["application/vnd.ms-excel", "application/octet-stream", "text/csv"])
def test_csv_is_text(label, encoding):
    rows = "Hafen;Höhe\r\nBüsum;3,2\r\nLübeck;0,1\r\n"
    assert served(rows.encode(encoding), label).text == rows


def test_a_log_loses_its_colour_codes_whole():
    assert served(b"\x1b[1;32mPASSED\x1b[0m [32m]", "text/plain").text == "PASSED [32m]"


def test_a_stray_zero_byte_does_not_make_text_binary():
    assert served(b"port,height\nLei\0th,4.1", "text/csv").text == "port,height\nLeith,4.1"


def test_a_table_that_is_exported_as_excel_is_html():
    assert (
        "| 1 | 2 |" in served(b"<table><tr><th>a<th>b<tr><td>1<td>2</table>", "application/vnd.ms-excel").text
    )


def test_a_scan_is_an_error_that_says_so():
    assert "scan" in served(pdfs.drawn_pdf(pdfs.PICTURE), "application/pdf").message


RSS = """<?xml version="1.0" encoding="{}"?><!-- generated -->
<rss version="2.0"><channel><title>Marées</title>
<item><title>High &amp; dry</title><link>https://example.com/1</link>
<pubDate>Tue, 05 Mar 2024 07:12:00 +0100</pubDate>
<description><![CDATA[<p>At <b>six</b>.<span hidden>SECRET</span><div hidden>]]></description></item>
<item><title>Low</title><enclosure url="https://example.com/2.mp3"/><description>At noon.</description></item>
</channel></rss>"""
ENTRIES = (
    "# Marées\n\n## High & dry\n\n2024-03-05 06:12 UTC | https://example.com/1\n\nAt **six**.\n\n"
    "## Low\n\nhttps://example.com/2.mp3\n\nAt noon."
)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title><entry><title>a &lt;b&gt; c</title>
<link href="/v2"/><updated>2024-03-05T06:12:00Z</updated><author><name>Port Office</name></author>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>New.</p>
<p hidden="">SECRET</p></div></content>
</entry></feed>"""


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize(
    "label", ["application/rss+xml", "text/xml", "text/html", "application/octet-stream"]
)
def test_rss_is_a_list_of_entries(label, encoding):
    page = served(RSS.format(encoding).encode(encoding), label)
    assert (page.extractor, page.title, page.text) == ("feed", "Marées", ENTRIES)


def test_a_feed_that_is_not_well_formed_is_read_all_the_same():
    assert served(RSS.format("utf-8").replace("&amp;", "&").encode(), "text/xml").text == ENTRIES


def test_atom_is_a_list_of_entries():
    assert served(ATOM.encode(), "application/atom+xml", extract_mode="text").text == (
        "Releases\n\na <b> c\n\n2024-03-05 06:12 UTC | Port Office | https://example.com/v2\n\nNew."
    )


def test_a_feed_expands_no_entity_bomb_and_opens_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("SECRET")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY e0 "tide">{nested}]>'
    page = served(
        f"{doctype}<rss><channel><item><title>A &file; &e9;</title></item></channel></rss>", "text/xml"
    )
    assert (len(page.text) < 1_000, "SECRET" in page.text) == (True, False)


NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# Tides\n", "Heights.<!-- SECRET -->"]},
        {
            "cell_type": "code",
            "source": "print('```')\nplot()",
            "outputs": [
                {"output_type": "stream", "text": ["\x1b[1m4.2\x1b[0m\n"]},
                {
                    "output_type": "display_data",
                    "data": {"image/png": "A" * 4_000_000, "text/plain": "<Figure>"},
                },
                {"output_type": "error", "ename": "KeyError", "evalue": "'neap'"},
            ],
        },
        {"cell_type": "code", "source": [], "outputs": []},
    ],
    "metadata": {"language_info": {"name": "python"}},
    "nbformat": 4,
}


@pytest.mark.parametrize("label", ["text/plain", "application/json", "application/octet-stream"])
def test_a_notebook_is_its_cells(label):
    page = served(json.dumps(NOTEBOOK, indent=1), label, "https://example.com/tides.ipynb")
    assert (page.extractor, page.title, page.warning) == ("notebook", "Tides", None)
    assert page.text == (
        "# Tides\nHeights.\n\n````python\nprint('```')\nplot()\n````\n\n"
        "Output:\n```\n4.2\n<Figure>\nKeyError: 'neap'\n```"
    )


@pytest.mark.parametrize("body", ['{"cells": 1, "nbformat": 4}', '{"cells": [], "nbformat": '])
def test_what_only_looks_like_a_notebook_is_text(body):
    assert served(body, "text/plain").text == body
