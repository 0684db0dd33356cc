from functools import partial

import pytest
from playwright.sync_api import expect

from tests.web.items import find_isolated_items, get_display_name

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module", params=["library", "awkward"])
def template(request):
    return request.getfixturevalue(f"{request.param}_template")


@pytest.fixture(scope="module")
def item(template):
    return find_isolated_items(template)[0]


@pytest.fixture(scope="module")
def page_urls(template, tmp_path_factory):
    """The URL of an exported page, by whether it has audio."""
    directory = tmp_path_factory.mktemp("pages")
    return {
        audio: template.export(directory / f"audio-{audio}.html", audio=audio).as_uri()
        for audio in (True, False)
    }


@pytest.mark.parametrize("audio", [True, False])
def test_page_contains_no_absolute_path(page_urls, open_page, tmp_path_factory, audio):
    tab = open_page(page_urls[audio])
    payload = tab.page.evaluate("atob(document.getElementById('library').textContent)")
    assert str(tmp_path_factory.getbasetemp()) not in payload


@pytest.mark.parametrize("audio", [True, False])
def test_page_states_whether_it_has_previews(page_urls, item, open_page, audio):
    tab = open_page(page_urls[audio])
    tab.locate_item(item)
    expect(tab.page.get_by_text("holds a short preview")).to_have_count(1 if audio else 0)


@pytest.mark.parametrize("audio", [True, False])
def test_search_works_offline(page_urls, item, open_page, audio):
    tab = open_page(page_urls[audio], offline=True)
    tab.locate_item(item)
    tab.submit_text("Search", item)
    expect(tab.get_section("Details")).to_contain_text(get_display_name(item))


def test_hover_plays_a_preview_offline(page_urls, item, open_page):
    tab = open_page(page_urls[True], offline=True)
    tab.locate_item(item)
    tab.enable_sound()
    assert tab.wait_for_preview(partial(tab.hover_item, item)) > 0
