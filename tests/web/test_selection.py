import zipfile
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from devtools.polling import wait_until
from sonomap.text import escape_surrogates
from tests.web.items import get_display_name

pytestmark = pytest.mark.browser


@pytest.fixture
def item(isolated_items):
    return isolated_items[0]


@pytest.fixture
def tab(any_project, open_page):
    return open_page(any_project)


@pytest.fixture
def selected_items(tab, item):
    """Lasso a rectangle around ``item``, and return the selection that Python reads."""
    x, y = tab.locate_item(item)
    tab.select_rectangle(x + 8, y - 8, x - 70, y + 60)  # No control lies this close to a point.
    return wait_until(lambda: tab.server.selection)


def download_selection(tab, format_label):
    tab.page.get_by_text("Export", exact=True).click()
    return tab.download_file(tab.get_section("Selection").get_by_role("button", name=format_label))


def get_collections(project):
    return {name: collection.items for name, collection in project.collections().items()}


def test_s_key_stars_the_current_item(any_project, tab, item):
    tab.click_item(item)
    tab.press_key("s")
    expect(tab.get_button("Star (S)")).to_have_attribute("aria-pressed", "true")
    assert get_collections(any_project) == {"Starred": [item]}


def test_drag_link_downloads_the_file_at_the_copied_path(any_project, item, open_page):
    tab = open_page(any_project, permissions=["clipboard-read", "clipboard-write"])
    tab.click_item(item)
    tab.get_button("Copy path").click()
    expect(tab.get_notifications()).to_contain_text("Copied")
    copied_path = Path(tab.page.evaluate("navigator.clipboard.readText()"))
    downloaded_path = tab.download_file(tab.page.get_by_role("link", name="Drag"))
    assert downloaded_path.read_bytes() == copied_path.read_bytes()


def test_lasso_selects_the_enclosed_items(tab, item, selected_items):
    assert item in selected_items
    center, *positions = tab.locate_items([item, *map(escape_surrogates, selected_items)])
    assert np.abs(np.subtract(positions, center)).max() < 72


def test_selection_is_added_to_a_collection(any_project, tab, selected_items):
    tab.page.get_by_text("Collect", exact=True).click()
    tab.submit_text("Collection name", "<i>picks")
    expect(tab.get_notifications()).to_contain_text("Added to “<i>picks”")
    assert get_collections(any_project) == {"<i>picks": selected_items}


def test_selection_is_exported_as_a_zip(tab, selected_items):
    with zipfile.ZipFile(download_selection(tab, "Zip")) as archive:
        assert len(archive.namelist()) == len(selected_items)


def test_selection_is_exported_as_a_playlist(tab, selected_items):
    assert download_selection(tab, "Playlist").read_text().count("#EXTINF") == len(selected_items)


@pytest.mark.usefixtures("selected_items")
def test_selection_is_exported_as_a_table(tab, item):
    assert get_display_name(item) in download_selection(tab, "Table").read_text()


def test_selection_is_copied_to_a_directory(tab, selected_items, tmp_path):
    output_directory = tmp_path / "copies"
    tab.page.get_by_text("Export", exact=True).click()
    tab.submit_text("Folder, such as", str(output_directory))
    expect(tab.get_notifications()).to_contain_text(f"to {output_directory}.")
    assert len(list(output_directory.iterdir())) == len(selected_items)
