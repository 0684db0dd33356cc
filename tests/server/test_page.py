"""The object that ``Project.show`` returns."""

import http.client
import socket
import threading
from contextlib import closing
from urllib.parse import urlsplit

import nbclient
import nbformat
import pytest

from devtools.polling import wait_until
from tests.server.client import Client


def test_notebook_shows_page_inline(audio_project):
    sources = [
        f"import sonomap\npage = sonomap.Project({str(audio_project.path)!r}).show()\npage",
        "import urllib.request\nurllib.request.urlopen(page.url).status, page.selection",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    page_cell, request_cell = nbclient.execute(notebook, timeout=60).cells
    assert page_cell.outputs[0].data["text/html"].startswith('<iframe src="http://127.0.0.1:')
    assert request_cell.outputs[0].data["text/plain"] == "(200, [])"


def test_selection_holds_item_names(audio_project):
    with closing(audio_project.show(browser=False)) as page:
        client = Client(page.url)
        client.fetch_data(client.view_path + "selection", {"rows": [5, 2]})
        assert page.selection == [audio_project.map().ids[row] for row in (5, 2)]


def test_close_during_startup_stops_server(audio_project):
    page = audio_project.show(browser=False)
    page.close()
    wait_until(page._has_stopped.is_set)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(page.url).port))


def test_close_drops_a_connection_whose_request_is_still_running(project, monkeypatch):
    has_started = threading.Event()
    may_finish = threading.Event()

    def block_request(*_arguments):
        has_started.set()
        may_finish.wait()
        return 0

    monkeypatch.setattr(type(project), "undo", block_request)
    page = project.show(browser=False)
    url = urlsplit(page.url)
    with closing(http.client.HTTPConnection(url.netloc, timeout=30)) as connection:
        connection.request("POST", f"{url.path}api/undo")
        try:
            assert has_started.wait(60)
            page.close()
            with pytest.raises(ConnectionError):
                connection.getresponse()
        finally:
            may_finish.set()
