"""The operations as a user performs them on the page.

Each ``prepare_`` function takes a library and a tab, does the untimed setup, and returns the action
that is timed.
"""

from functools import partial


def wait_for_frame(tab):
    tab.page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")


def run_until_rendered(tab, url_suffix, action, method=None):
    """Call ``action``, and wait until the page has rendered the first matching response."""

    def is_expected(response):
        return response.url.endswith(url_suffix) and method in (None, response.request.method)

    with tab.page.expect_response(is_expected) as response_info:
        action()
    response = response_info.value
    response.finished()
    if not response.ok:
        raise RuntimeError(response.text())
    wait_for_frame(tab)


def _click_button(tab, name, url_suffix):
    run_until_rendered(tab, url_suffix, tab.get_button(name).click)


def _press_enter(tab, url_suffix, method=None):
    run_until_rendered(tab, url_suffix, partial(tab.page.keyboard.press, "Enter"), method)


def _search(tab, text):
    tab.page.get_by_label("Search").fill(text)


def _focus_item(tab, item):
    _search(tab, item)
    _press_enter(tab, "/similar")
    _search(tab, "")
    tab.page.keyboard.press("Escape")


def _focus_first_item(library, tab):
    """Also empty the playlist, which an earlier operation may have filled."""
    _focus_item(tab, library.query_items[0])
    tab.open_panel("Playlist")
    if tab.get_button("Clear").is_enabled():
        tab.get_button("Clear").click()


def prepare_click(panel, button, url_suffix, library, tab):
    tab.open_panel(panel)
    return partial(_click_button, tab, button, url_suffix)


def prepare_job(button, form_values, library, tab):
    """``form_values`` has the option to select in each of the new map's fields, by label."""
    tab.open_panel("Maps")
    for label, value in form_values.items():
        tab.get_section("Another map").get_by_label(label).select_option(value)

    def run_job():
        _click_button(tab, button, url_suffix="")
        tab.server.wait_for_job()
        tab.page.locator(".job").wait_for(state="hidden")
        wait_for_frame(tab)

    return run_job


def prepare_walk(library, tab):
    _focus_first_item(library, tab)
    return prepare_click("Playlist", "Start here", "/playlist", library, tab)


def prepare_path(library, tab):
    _focus_first_item(library, tab)
    _click_button(tab, "Start here", "/playlist")
    _focus_item(tab, library.query_items[1])
    return prepare_click("Playlist", "Go to here", "/playlist", library, tab)


def prepare_similar(library, tab):
    _search(tab, library.query_items[0])
    wait_for_frame(tab)
    return partial(_press_enter, tab, "/similar")


def _prepare_upload(tab, panel, input_label, route, path):
    tab.page.get_by_role("heading", level=1).click()
    tab.page.keyboard.press("Escape")
    tab.open_panel(panel)
    upload = partial(tab.page.get_by_label(input_label).set_input_files, path)
    return partial(run_until_rendered, tab, f"{route}?name={path.name}", upload)


def prepare_similar_to_file(library, tab):
    return _prepare_upload(tab, "Item", "Choose a file", "/similar-to-file", library.query_path)


def prepare_label_import(library, tab):
    return _prepare_upload(tab, "Label", "Import", "/import-labels", library.label_path)


def prepare_label(library, tab):
    _focus_first_item(library, tab)
    tab.open_panel("Label")
    tab.page.get_by_label("New label").fill("mine")
    # The page posts the label, and shows it when it has fetched the labels again.
    return partial(_press_enter, tab, "/labels", method="GET")


def prepare_hover(library, tab):
    tab.enable_sound()
    position = tab.locate_item(library.query_items[1])
    return partial(tab.wait_for_preview, partial(tab.page.mouse.move, *position))


def prepare_filter(library, tab):
    def apply_filter():
        _search(tab, "an")
        wait_for_frame(tab)

    return apply_filter


def prepare_remap(library, tab):
    _search(tab, "klettres")
    tab.page.keyboard.press("Escape")
    tab.page.keyboard.press("a")  # selects all matching items
    return partial(_click_button, tab, "Remap", "/remap")
