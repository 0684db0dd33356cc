"""The redirect file that opens the browser."""

import stat
import sys
import webbrowser
from pathlib import Path

import numpy as np
import pytest

import sonomap
from sonomap.server.browser import BrowserLauncher


@pytest.fixture
def opened_urls(monkeypatch):
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    return urls


@pytest.fixture
def page(tmp_path, opened_urls):
    matrix = np.random.default_rng(0).normal(size=(20, 4))
    page = sonomap.build(matrix, tmp_path / "project", method="pca").show(browser=True)
    yield page
    page.close()


def test_browser_argument_has_no_token(page, opened_urls):
    token = page.url.split("/")[3]
    assert token not in opened_urls[0]


def test_file_redirects_to_page(page, opened_urls):
    assert f'content="0; url={page.url}"' in Path.from_uri(opened_urls[0]).read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_file_is_private(page, opened_urls):
    assert stat.S_IMODE(Path.from_uri(opened_urls[0]).stat().st_mode) == 0o600


def test_close_deletes_file(page, opened_urls):
    page.close()
    assert not Path.from_uri(opened_urls[0]).exists()


def test_url_is_printed(page, capsys):
    page.open_browser()
    assert page.url in capsys.readouterr().err


def test_open_after_close_starts_no_browser(opened_urls):
    launcher = BrowserLauncher("http://127.0.0.1/token/")
    launcher.close()
    launcher.open()
    assert opened_urls == []


def test_file_is_in_home_directory_for_snaps(tmp_path, monkeypatch, opened_urls):
    (tmp_path / "snap").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    BrowserLauncher("http://127.0.0.1/token/").open()
    assert Path.from_uri(opened_urls[0]).parent == tmp_path
