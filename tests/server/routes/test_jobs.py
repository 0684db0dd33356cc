"""Background jobs."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import sonomap
from devtools.polling import wait_until
from sonomap.errors import InvalidParameterError, Parameter
from sonomap.project import Project
from sonomap.runtime.progress import log_message, track_progress
from tests.support import get_labels, write_many_files


@pytest.fixture
def start_job(table_client, monkeypatch):
    """Start a build that runs the given function instead."""

    def start(work):
        monkeypatch.setattr(Project, "prepare_update", lambda *_: work)
        table_client.fetch_data("api/build", {})

    return start


def run_until_cancelled():
    with track_progress("Counting", 10, "steps") as advance:
        advance(3)
        while True:
            advance(0)
            time.sleep(0.01)


def test_build_returns_name_of_new_map(table_project, table_client):
    table_client.fetch_data("api/build", {"method": "isomap", "neighbors": 12})
    assert table_client.wait_for_job()["result"] == table_project.map().name
    assert table_project.map().config.method.neighbors == 12


def test_build_rejects_execution_option(table_client):
    assert table_client.send("api/build", {"scheduler": "unused-scheduler"}).status == 400


def test_job_error_is_worded_for_page(table_client, start_job):
    def fail():
        raise InvalidParameterError("perplexity", -1, "positive")

    start_job(fail)
    error = table_client.wait_for_job()["error"]
    assert error["parameters"] == [{"name": "perplexity", "value": -1}]
    assert error["message"].startswith("“Perplexity” must be")


def test_unexpected_job_error_is_logged(table_client, start_job, caplog):
    start_job(lambda: 1 / 0)
    assert table_client.wait_for_job()["error"]["code"] == "internal"
    assert "ZeroDivisionError" in caplog.text


def test_message_has_level_and_kind(table_client, start_job):
    start_job(lambda: log_message(t"See {Parameter('id_column')}.", logging.INFO))
    expected_message = {"level": "info", "kind": "log", "text": "See “Id column”."}
    assert table_client.wait_for_job()["messages"] == [expected_message]


def test_stage_is_reported(table_client, start_job):
    def fetch_started_stage():
        stage = table_client.fetch_data("api/state")["job"]["stage"]
        return stage if stage and stage["done"] else None

    start_job(run_until_cancelled)
    expected_stage = {"name": "Counting", "total": 10, "unit": "steps", "done": 3}
    assert expected_stage.items() <= wait_until(fetch_started_stage).items()


def test_second_job_is_rejected(table_client, start_job):
    start_job(run_until_cancelled)
    response = table_client.send("api/build", {})
    assert response.status == 409
    assert response.data["code"] == "job_running"


def test_cancelled_job_has_no_error(table_client, start_job):
    start_job(run_until_cancelled)
    table_client.fetch_data("api/job/cancel", {})
    job = table_client.wait_for_job()
    assert job["cancelled"]
    assert job["error"] is None


def test_evaluation_serves_report(table_client):
    assert table_client.send("report.html").status == 404
    table_client.fetch_data(table_client.view_path + "evaluate", {})
    assert table_client.wait_for_job()["error"] is None
    assert table_client.send("report.html").headers.get_content_type() == "text/html"


def test_labels_from_concurrent_clients_survive_build(library_copy, serve):
    client_count = 20
    rows_per_client = 4
    project = sonomap.build(library_copy)
    ids = project.map().ids
    client = serve(project)
    view_path = client.view_path
    write_many_files(library_copy / "added", 800)
    client.fetch_data("api/build", {})

    def label_and_browse(client_index):
        step = 0
        while step < rows_per_client or client.fetch_data("api/state")["job"]["running"]:
            row = rows_per_client * client_index + step % rows_per_client
            client.fetch_data(view_path + "labels", {"rows": [row], "label": f"label {row}"})
            assert len(client.fetch_data(view_path + "similar", {"rows": [row]})["rows"]) == 12
            assert client.send(f"{view_path}items/{row}/preview").status == 200
            step += 1

    with ThreadPoolExecutor(client_count) as executor:
        list(executor.map(label_and_browse, range(client_count)))
    assert client.fetch_data("api/state")["job"]["error"] is None
    assert project.status()["items"] == 896
    labeled_rows = range(client_count * rows_per_client)
    assert get_labels(project) == {ids[row]: f"label {row}" for row in labeled_rows}
