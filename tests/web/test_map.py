import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_digits

import sonomap
from tests.web.items import KICK, find_isolated_items, get_display_name

pytestmark = pytest.mark.browser


def test_points_are_drawn_at_their_positions(project, open_page):
    tab = open_page(project)
    tab.click_item(find_isolated_items(project, "rain")[0])
    expect(tab.get_listed_names("Nearest neighbours")).to_have_count(12)
    screenshot = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    pads = find_isolated_items(project, "pads/")
    brightness = [max(screenshot.getpixel(tab.locate_item(item))) for item in pads]
    assert np.median(brightness) > 120  # A region's name may cover some of the points.


def test_legend_lists_the_folders(project, open_page):
    expect(open_page(project).get_listed_names("Legend")).to_have_count(7)


def test_legend_shows_the_unit_of_a_numeric_column(project, open_page):
    tab = open_page(project)
    tab.page.get_by_label("Colour by").select_option("brightness")
    expect(tab.get_section("Legend")).to_contain_text("Hz")


def test_hover_shows_a_tooltip(project, open_page):
    tab = open_page(project)
    for substring in ("tom", "rain"):
        item = find_isolated_items(project, substring)[0]
        tab.hover_item(item)
        expect(tab.page.get_by_role("tooltip")).to_contain_text(get_display_name(item))


def test_click_shows_the_waveform(project, open_page):
    tab = open_page(project)
    tab.click_item(KICK)
    envelope = tab.page.get_by_role("img", name="Waveform").locator("polygon")
    expect(envelope).to_have_attribute("points", re.compile("319,"))


def test_no_point_of_the_unzoomed_map_is_under_a_control(tmp_path, open_page):
    grid = np.mgrid[:14, :11].reshape(2, -1).T
    project = sonomap.build(grid, tmp_path, method="pca")
    tab = open_page(project)
    tab.click_item("0")
    tab.press_key("a")
    expect(tab.get_section("Selection")).to_be_visible()
    points = [list(tab.locate_item(item)) for item in project.map().ids]
    topmost_ids = tab.page.evaluate(
        "(points) => points.map(([x, y]) => document.elementFromPoint(x, y).id)", points
    )
    assert set(topmost_ids) == {"surface"}


def test_image_rows_have_thumbnails(tmp_path, open_page):
    tab = open_page(sonomap.build(load_digits().images[:100], tmp_path))
    tab.click_item("7")
    assert tab.wait_until("() => document.querySelector('.details img')?.naturalWidth") == 8


def test_reload_restores_the_camera_and_the_current_item(project, open_page):
    tab = open_page(project)
    item = find_isolated_items(project, "rain")[0]
    tab.click_item(item)
    tab.press_key("+")
    tab.search_for("rain")
    position = tab.locate_item(item)
    tab.page.reload()
    assert tab.locate_item(item) == position
    expect(tab.get_section("Details")).to_contain_text(get_display_name(item))
