import pytest

from openclaw_tools.extraction.decoding import decode

GERMAN = "Die Gebühr für größere Boote beträgt 20 € und wird im Frühjahr fällig."
JAPANESE = "川は夜通し増水し、朝には下町が水に浸かっていた。"
RUSSIAN = "Река поднималась всю ночь, и к утру нижний город был под водой."
CHINESE = "河水整夜上涨，到了早晨，下城区已经被水淹没了。"


@pytest.mark.parametrize("is_html", [False, True])
@pytest.mark.parametrize(
    ("text", "charset"),
    [
        *[(GERMAN, "cp1252"), (JAPANESE, "shift_jis"), (JAPANESE, "euc_jp"), (RUSSIAN, "cp1251")],
        *[(CHINESE, "gbk"), (GERMAN, "utf-8"), (GERMAN, "utf-8-sig"), (GERMAN, "utf-16"), ("", "ascii")],
    ],
)
def test_an_undeclared_charset_is_detected(text, charset, is_html):
    assert decode(text.encode(charset), is_html=is_html) == text


@pytest.mark.parametrize("text", [GERMAN, JAPANESE, RUSSIAN, CHINESE])
def test_utf_8_that_is_cut_stays_utf_8(text):
    assert decode((text * 5 + "€").encode()[:-1]) == text * 5 + "\ufffd"


@pytest.mark.parametrize("charset", ["cp1252", "utf-8"])
def test_the_text_may_come_after_much_ascii(charset):
    page = f"<script>{'var a = 1; ' * 30_000}</script><p>{GERMAN}"
    assert decode(page.encode(charset), is_html=True) == page


def test_only_html_is_ruled_by_its_meta():
    text = "<meta charset=koi8-r> да"
    assert decode(text.encode()) == text
    assert decode(b" " * 5000 + text.encode("koi8-r"), is_html=True).strip() == text


@pytest.mark.parametrize(("label", "charset"), [("iso-8859-15", "iso-8859-15"), ("UTF-16", "utf-8")])
def test_an_xml_declaration_counts_unless_it_is_plainly_wrong(label, charset):
    text = f'<?xml version="1.0" encoding="{label}"?><a>5 €</a>'
    assert decode(text.encode(charset)) == text


def test_the_header_outranks_detection_and_a_bom_outranks_the_header():
    assert decode("é".encode(), "latin1") == "Ã©"
    assert decode("é".encode("utf-8-sig"), "latin1") == "é"
    assert decode("é".encode(), "nonsense") == "é"
