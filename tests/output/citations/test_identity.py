import pytest

from openclaw_tools.output.fields import page_identity, split_place

SITE = "https://a.org/"


@pytest.mark.parametrize(
    ("fragment", "route", "place"),
    [
        ("", "", ""),
        ("#install", "", "install"),
        ("#page=12", "", "page=12"),
        ("#/", "", ""),
        ("#/guide?tab=2", "#/guide?tab=2", ""),
        ("#!guide", "#!guide", ""),
        ("#/guide#install", "#/guide", "install"),
        ("#!/guide:~:text=tides", "#!/guide", ":~:text=tides"),
    ],
)
def test_a_route_belongs_to_the_page_and_any_other_fragment_names_a_place(fragment, route, place):
    assert split_place(SITE + fragment) == (SITE + route, place)
    assert (page_identity(SITE + fragment) == page_identity(SITE)) == (not route)
