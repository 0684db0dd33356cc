import numpy as np
import psutil
import pytest
from filelock import FileLock
from playwright.sync_api import expect

import sonomap
from devtools.polling import wait_until
from tests.support import count_analyzed_items, start_command, write_many_files

pytestmark = pytest.mark.browser


@pytest.fixture
def source_directory(tmp_path):
    return write_many_files(tmp_path / "sounds", 2000)


@pytest.fixture
def scanning_tab(source_directory, open_page):
    """The page of `sonomap open`, during a first scan that lasts until it is cancelled."""
    with start_command("open", source_directory, "--no-browser", "--jobs", 1) as process:
        workers = []
        try:
            wait_until(lambda: count_analyzed_items(source_directory))
            workers = psutil.Process(process.pid).children()
            for worker in workers:
                worker.suspend()
            tab = open_page(process.stdout.readline().strip())
            expect(tab.page.get_by_role("progressbar", name="Analysing")).to_be_visible()
            yield tab
            tab.page.goto("about:blank")
        finally:
            for worker in workers:
                if worker.is_running():
                    worker.resume()
            process.terminate()


def test_draft_is_playable_during_the_first_scan(scanning_tab):
    scanning_tab.enable_sound()

    def try_playing():  # The draft's points move, so one hover may miss.
        scanning_tab.hover_item("0.flac")
        return scanning_tab.count_previews()

    wait_until(try_playing)
    duration = scanning_tab.page.evaluate("previews[0].buffer.duration")
    assert duration == pytest.approx(2, abs=0.02)


def test_cancelled_scan_can_be_finished(source_directory, scanning_tab):
    scanning_tab.get_button("Cancel").click()
    finish_button = scanning_tab.page.get_by_role("button", name="Finish it")
    finish_button.wait_for()
    assert sonomap.Project(source_directory).maps == []
    finish_button.click()
    expect(scanning_tab.get_section("2,000 sounds")).to_be_visible()


def test_cancelling_an_animated_layout_restores_the_map(tmp_path, open_page):
    project = sonomap.build(np.random.default_rng(0).random((3000, 5)), tmp_path, iterations=10)
    tab = open_page(project)
    original_position = tab.locate_item("5")
    response = tab.page.request.post(f"{tab.server.url}api/build", data={"iterations": 200_000})
    expect(response).to_be_ok()
    wait_until(lambda: tab.locate_item("5") != original_position)
    tab.get_button("Cancel").click()
    wait_until(lambda: tab.locate_item("5") == original_position)
    assert project.maps == ["tsne"]


def test_map_selected_during_a_job_is_kept_when_the_job_ends(project, open_page):
    project.update(method="pca").update(method="tsne")
    tab = open_page(project)
    tab.open_panel("Maps")
    map_select = tab.page.locator("header select")
    tab.page.get_by_label("Method").select_option("mds")
    with FileLock(project.path / "sonomap.lock"):  # The job waits for this lock.
        tab.get_button("Make the map").click()
        expect(tab.get_button("Cancel")).to_be_visible()
        map_select.select_option("timbre-pca")
    expect(tab.get_button("Cancel")).to_have_count(0)
    expect(map_select.locator("option")).to_have_count(3)
    tab.page.wait_for_event("response", lambda response: response.url.endswith("/state"))
    expect(map_select).to_have_value("timbre-pca")
