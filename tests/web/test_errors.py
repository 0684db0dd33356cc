import pytest
from playwright.sync_api import expect

import sonomap
from tests.web.items import KICK, find_isolated_items, get_display_name

pytestmark = pytest.mark.browser


def open_with_init_script(open_page, project, script):
    tab = open_page(project, isolated=True)
    tab.get_section("96 sounds").wait_for()
    tab.page.add_init_script(script)
    tab.page.reload()
    return tab


def test_missing_file_is_reported(library_copy, open_page):
    project = sonomap.build(library_copy)
    item = find_isolated_items(project, "rain")[0]
    missing_item = project.similar(item)[0].item
    (library_copy / missing_item).unlink()
    tab = open_page(project)
    tab.click_item(item)
    neighbors = tab.get_section("Nearest neighbours")
    neighbors.get_by_role("button", name=get_display_name(missing_item)).click()
    expect(tab.get_notifications()).to_contain_text("file is missing")
    tab.leave_and_discard_network_errors()


def test_label_is_not_shown_as_saved_after_the_server_stops(project, open_page):
    tab = open_page(project)
    tab.click_item(KICK)
    tab.server.close()
    tab.press_key("l")
    tab.submit_text("New label", "unsaved")
    expect(tab.get_notifications()).to_contain_text("Not saved")
    expect(tab.page.get_by_role("alert")).to_contain_text("not running")
    expect(tab.page.get_by_text("unsaved")).to_have_count(0)
    tab.leave_and_discard_network_errors()


def test_skipped_files_are_listed_with_the_reason(awkward_project, open_page):
    tab = open_page(awkward_project)
    tab.get_button("11 skipped").click()
    expect(tab.page.get_by_role("dialog", name="Skipped files")).to_contain_text("encrypted")


def test_missing_webgl_is_reported(project, open_page):
    script = "HTMLCanvasElement.prototype.getContext = () => null;"
    tab = open_with_init_script(open_page, project, script)
    expect(tab.page.get_by_role("alert")).to_contain_text("WebGL")


def test_suspended_audio_shows_a_button(project, open_page):
    script = 'Object.defineProperty(AudioContext.prototype, "state", { get: () => "suspended" });'
    tab = open_with_init_script(open_page, project, script)
    expect(tab.get_button("Click to enable sound")).to_be_visible()
