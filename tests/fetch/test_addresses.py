import pytest

from openclaw_tools.fetch.urls import read_url

PLAIN = "https://example.com/docs/a.html"


@pytest.mark.parametrize(
    "form",
    [
        *("`{}`", "```\n{}\n```", '"{}"', "'{}'", "“{}”", "<{}>", "({})", "[{}]", "**{}**", "「{}」"),
        *("[The docs]({})", '[a [b]]({} "Title")', "[a](<{}>).", "**[`a`]({})**", "[{0}]({0})"),
        *("{}.", "{},", "{};", "{})", "{}).", "{}`", '{}",', "{}。", "`{}`.", "(`{}`)"),
    ],
)
def test_decoration_is_removed(form):
    assert read_url(form.format(PLAIN)) == PLAIN


@pytest.mark.parametrize(
    "rest",
    [
        "wiki/Mercury_(planet)",
        "wiki/Apple_Inc.",
        "wiki/Yahoo!",
        "wiki/Rockin'",
        "a?ids[]=1&b[]",
        "a?q=the+end.",
        "api/__init__",
        "web/*",
    ],
)
def test_what_may_belong_to_the_address_stays(rest):
    url = f"https://example.com/{rest}"
    assert [read_url(form.format(url)) for form in ("{}", "`{}`", "[a]({})", "({})")] == [url] * 4


def test_a_bare_host_in_backticks():
    assert read_url("`example.com`.") == read_url("example.com.") == "https://example.com/"
