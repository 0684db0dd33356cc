"""The tests share one browser tab. Each has its own server, and its own copy of a project."""

import shutil
from contextlib import ExitStack

import pytest

import sonomap
from devtools.browser import launch_chromium
from tests.web.items import find_isolated_items
from tests.web.tab import Tab


@pytest.fixture(scope="package")
def browser():
    with launch_chromium() as launched_browser:
        yield launched_browser


@pytest.fixture(scope="package")
def shared_tab(browser):
    return Tab(browser)


@pytest.fixture
def open_page(browser, shared_tab):
    """Return a function that opens a project or a URL. A console error fails the test.

    The tab's ``server`` is the project's server. Page options, or ``isolated``, create a new tab.
    No stored state leaks between tests, because its keys contain the server's random token.
    """
    errors = []
    with ExitStack() as stack:

        def release_tab(tab):
            tab.page.goto("about:blank")
            errors.extend(tab.errors)
            tab.errors.clear()

        def open_target(target, isolated=False, **page_options):
            tab = shared_tab
            if isolated or page_options:
                tab = Tab(browser, **page_options)
                stack.callback(tab.page.close)
            url = target
            if isinstance(target, sonomap.Project):
                tab.server = target.show(browser=False)
                stack.callback(tab.server.close)
                url = tab.server.url
            stack.callback(release_tab, tab)
            tab.page.mouse.move(0, 0)
            tab.page.goto(url)
            return tab

        yield open_target
    assert errors == []


@pytest.fixture(scope="session")
def library_template(library, tmp_path_factory):
    return sonomap.build(library, tmp_path_factory.mktemp("template") / "project")


@pytest.fixture(scope="session")
def awkward_template(awkward_library, tmp_path_factory):
    return sonomap.build(awkward_library, tmp_path_factory.mktemp("template") / "project")


def _copy_project(template, directory):
    return sonomap.Project(shutil.copytree(template.path, directory / "project"))


@pytest.fixture
def project(library_template, tmp_path):
    return _copy_project(library_template, tmp_path)


@pytest.fixture
def awkward_project(awkward_template, tmp_path):
    return _copy_project(awkward_template, tmp_path)


@pytest.fixture(params=["library", "awkward"])
def any_project(request, tmp_path):
    return _copy_project(request.getfixturevalue(f"{request.param}_template"), tmp_path)


@pytest.fixture
def isolated_items(any_project):
    """Items of ``any_project``, starting with those that are safest to click."""
    return find_isolated_items(any_project)
