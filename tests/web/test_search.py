import re

import pytest
from playwright.sync_api import expect

import sonomap
from tests.support import generate_tone, write_audio
from tests.web.items import KICK, find_isolated_items, get_display_name

pytestmark = pytest.mark.browser

_DROP_FILE_SCRIPT = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector("main").dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.fixture
def tab(project, open_page):
    tab = open_page(project)
    tab.locate_item(KICK)
    return tab


def test_click_lists_the_nearest_neighbors(project, tab):
    item = find_isolated_items(project, "rain")[0]
    tab.click_item(item)
    expected_names = [get_display_name(match.item) for match in project.similar(item, 12)]
    expect(tab.get_listed_names("Nearest neighbours")).to_have_text(expected_names)


def test_legend_filter_applies_to_the_neighbors(project, tab):
    item = find_isolated_items(project, "rain")[0]
    tab.click_item(item)
    tab.get_section("Legend").get_by_role("button", name="bells").click()
    matches = project.similar(item, 12, where={"folder": "bells"})
    expected_names = [get_display_name(match.item) for match in matches]
    expect(tab.get_listed_names("Nearest neighbours")).to_have_text(expected_names)


def test_range_input_keeps_zeros_while_typing(tab):
    tab.open_panel("Filter")
    lower_bound = tab.page.get_by_label("Least length")
    lower_bound.press_sequentially("0.05")
    expect(lower_bound).to_have_value("0.05")


def test_range_and_category_filters_intersect(tab):
    tab.get_section("Legend").get_by_role("button", name="bells").click()
    tab.open_panel("Filter")
    tab.page.get_by_label("Least length").fill("2.5")
    expect(tab.get_section("6 of 96 items")).to_be_visible()


def test_clear_filters_empties_the_range_input(tab):
    tab.open_panel("Filter")
    lower_bound = tab.page.get_by_label("Least length")
    lower_bound.fill("2.5")
    tab.get_button("Clear filters").click()
    expect(lower_bound).to_have_value("")


def test_list_sorts_the_search_results(project, tab):
    tab.search_for("KICK 0")
    tab.open_panel("List")
    tab.page.get_by_label("Sort by").select_option("seconds")
    table = project.table()
    sorted_items = table["item"][table["seconds"].argsort()]
    expected_names = [get_display_name(item) for item in sorted_items if "kick" in item]
    expect(tab.get_listed_names("List")).to_have_text(expected_names)


def test_dropped_file_finds_its_original(library, tab):
    tab.page.evaluate(_DROP_FILE_SCRIPT, ["mine.wav", list((library / KICK).read_bytes())])
    expect(tab.get_listed_names("Similar to mine.wav").first).to_have_text(get_display_name(KICK))


def test_markup_in_a_file_name_is_shown_as_text(awkward_project, open_page):
    tab = open_page(awkward_project)
    tab.open_panel("List")
    tab.search_for("bold")
    expect(tab.get_listed_names("List")).to_have_text(["<b>bold & loud.wav"])


def test_copies_at_one_position_can_be_selected(awkward_project, open_page):
    tab = open_page(awkward_project)
    tab.locate_item("reference.wav")
    tab.submit_text("Search", "reference")
    tab.page.get_by_role("button", name="copies at this spot").click()
    expect(tab.get_section("Selection")).to_contain_text(re.compile(r"\d\d selected"))


def test_search_ignores_unicode_normalization(tmp_path, open_page):
    for index, stem in enumerate(["caf\xe9 1", "cafe\u0301 2", "kick", "snare"]):
        write_audio(tmp_path / "sounds" / f"{stem}.wav", generate_tone(200 + 100 * index))
    tab = open_page(sonomap.build(tmp_path / "sounds", method="pca"))
    tab.open_panel("List")
    tab.search_for("caf\xe9")
    expect(tab.get_listed_names("List")).to_have_count(2)
