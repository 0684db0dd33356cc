import pytest
from playwright.sync_api import expect

from sonomap.text import escape_surrogates
from tests.web.items import get_display_name

pytestmark = pytest.mark.browser

TRACK_COUNT = 5


@pytest.fixture
def expected_path(any_project, isolated_items):
    return any_project.playlist_path(*isolated_items[:2], length=TRACK_COUNT)


@pytest.fixture
def tab(any_project, isolated_items, open_page):
    """A page with a path between the two most isolated items."""
    tab = open_page(any_project)
    tab.open_panel("Playlist")
    tab.page.get_by_label("Tracks").fill(str(TRACK_COUNT))
    tab.click_item(isolated_items[0])
    tab.get_button("Start here").click()
    tab.click_item(isolated_items[1])
    tab.get_button("Go to here").click()
    expect(get_track_names(tab).last).to_have_text(get_display_name(isolated_items[1]))
    return tab


def get_track_names(tab):
    return tab.page.locator("ol .name")


def test_path_equals_that_of_the_python_api(tab, expected_path):
    expect(get_track_names(tab)).to_have_text(list(map(get_display_name, expected_path.items)))


def test_vetoed_track_is_replaced_in_the_saved_playlist(any_project, tab, expected_path):
    vetoed_item = expected_path.items[2]
    tab.get_button("Veto this track").nth(2).click()
    vetoed_entry = tab.page.locator("ol").get_by_title(escape_surrogates(vetoed_item), exact=True)
    expect(vetoed_entry).to_have_count(0)
    tab.submit_text("Playlist name", "drift")
    expect(tab.get_section("Saved playlists")).to_contain_text("drift")
    saved_items = any_project.playlists()["drift"].items
    assert vetoed_item not in saved_items
    assert len(saved_items) == TRACK_COUNT
    assert saved_items[0] == expected_path.items[0]
    assert saved_items[-1] == expected_path.items[-1]


def test_playback_continues_with_the_next_track(tab, expected_path):
    durations = [track.seconds for track in expected_path.tracks[:-1]]
    get_track_names(tab).nth(durations.index(min(durations))).click()
    assert tab.wait_until("() => new Set(playbacks.map(({ source }) => source)).size > 1")
