"""The page in headless Chromium, which shares the cores with the server and renders in software."""

import time
from contextlib import contextmanager
from functools import partial

import numpy as np

import sonomap
from benchmarks.data.downloads import download_songs, get_supplied_path
from benchmarks.data.projects import build_million_project, build_slices_project
from benchmarks.parts import run_parts
from benchmarks.paths import PROJECT_DIRECTORY
from benchmarks.reporting import print_target
from benchmarks.timing import measure_seconds
from devtools.browser import BrowserTab, launch_chromium

_HOVER_ITEM_COUNT = 70
_MIN_HOVER_X = 200  # pixels
_EMPTY_POSITION = (5, 700)

# Returns the milliseconds of the page's event handler and of the DOM updates that it queues,
# without the painting.
_TIME_EVENT_SCRIPT = """async ([selector, value, eventType]) => {
  const element = document.querySelector(selector);
  const startTime = performance.now();
  element.value = value;
  element.dispatchEvent(new Event(eventType, { bubbles: true }));
  for (let tick = 0; tick < 10; tick++) await Promise.resolve();
  return performance.now() - startTime;
}"""
_LIST_FETCHED_URLS_SCRIPT = """() => {
  performance.setResourceTimingBufferSize(1e4);
  return performance.getEntriesByType("resource").map((entry) => entry.name);
}"""


@contextmanager
def open_page(project):
    """Yield a tab, and the seconds from starting the server until a hover shows a tooltip."""
    item = project.map().ids[0]
    with launch_chromium() as browser:
        browser.new_page().close()  # the browser's own start-up is not timed
        start_time = time.perf_counter()
        server = sonomap.Project(project.path).show(browser=False)
        tab = BrowserTab(browser, server.url)
        tab.page.mouse.move(*tab.locate_item(item))
        tab.wait_until("() => document.querySelector('[role=tooltip]')")
        yield tab, time.perf_counter() - start_time
        tab.page.close()
        server.close()


def measure_hover_latencies(tab, ids):
    """Return the milliseconds until the preview starts, for random items that are not cached."""
    tab.enable_sound()
    latencies = []
    for row in np.random.default_rng(0).permutation(len(ids))[:_HOVER_ITEM_COUNT]:
        x, y = tab.locate_item(ids[row])
        tab.page.mouse.move(*_EMPTY_POSITION)
        fetched_urls = tab.page.evaluate(_LIST_FETCHED_URLS_SCRIPT)
        is_cached = any(url.endswith(f"/items/{row}/preview") for url in fetched_urls)
        if x > _MIN_HOVER_X and not is_cached:
            tab.wait_for_preview(partial(tab.page.mouse.move, x, y))
            latencies.append(tab.page.evaluate("previews.at(-1).latency"))
            time.sleep(0.05)
    return latencies


def benchmark_hover():
    """Time up to the call that starts playback, which excludes the audio device's latency."""
    for name, directory, max_milliseconds in (
        ("drums", get_supplied_path("drums"), 50),
        ("soundtracks", download_songs(), 150),
    ):
        project = sonomap.build(directory, PROJECT_DIRECTORY / name)
        with open_page(project) as (tab, _):
            latencies = measure_hover_latencies(tab, project.map().ids)
        description = (
            f"{name}: ms from hover to playback, 95th percentile of {len(latencies)} uncached "
            f"items (median {np.median(latencies):.0f})"
        )
        print_target(description, np.percentile(latencies, 95), at_most=max_milliseconds)


def select_with_lasso(tab):
    tab.select_rectangle(300, 200, 700, 600)
    tab.get_section("Selection").wait_for()


def benchmark_interaction(project, max_load_seconds, max_script_milliseconds):
    with open_page(project) as (tab, load_seconds):
        description = f"seconds until {len(project.map().ids):,} items are interactive"
        print_target(description, load_seconds, at_most=max_load_seconds)
        time.sleep(2)
        events = [("#search", text, "input") for text in ("a", "battle", "")]
        events += [(".legend select", name, "change") for name in ("loudness", "file", "folder")]
        print_target(
            "ms of JavaScript for the slowest filter or recolouring",
            max(tab.page.evaluate(_TIME_EVENT_SCRIPT, event) for event in events),
            at_most=max_script_milliseconds,
        )
        lasso_seconds = measure_seconds(select_with_lasso, tab)
        selection_summary = tab.get_section("Selection").locator("strong").inner_text()
        print(f"a lasso: {selection_summary} in {lasso_seconds:.1f} s, including rendering")
        assert not tab.errors


def benchmark_large_map():
    benchmark_interaction(build_slices_project(), max_load_seconds=2, max_script_milliseconds=100)


def benchmark_million_map():
    project = build_million_project()
    benchmark_interaction(project, max_load_seconds=20, max_script_milliseconds=1000)


if __name__ == "__main__":
    run_parts(hover=benchmark_hover, large=benchmark_large_map, million=benchmark_million_map)
