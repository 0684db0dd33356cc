"""The execution settings of the work that the page starts."""

from contextlib import closing

import numpy as np
import pytest

from sonomap.project import MapExplorer
from sonomap.runtime.execution import ExecutionConfig, get_execution_config
from sonomap.server.page import Page
from sonomap.server.session import Session
from tests.server.client import Client

EXPECTED_SETTINGS = (1, "cpu", "unused-scheduler")


@pytest.fixture
def session(table_project):
    with closing(Session(table_project, ExecutionConfig(*EXPECTED_SETTINGS))) as session:
        yield session


def get_execution_settings():
    config = get_execution_config()
    return config.job_count, config.device, config.scheduler


def test_job_uses_execution_settings(session):
    job = session.start_job(get_execution_settings)
    job.wait()
    assert job.result == EXPECTED_SETTINGS


def test_request_uses_execution_settings(session, monkeypatch):
    calls = []

    def record_settings(_explorer, _rows):
        calls.append(get_execution_settings())
        return np.zeros((3, 2))

    monkeypatch.setattr(MapExplorer, "embed_selection", record_settings)
    with closing(Page(session)) as page:
        client = Client(page.url)
        client.fetch_data(client.view_path + "remap", {"rows": [0, 1, 2]})
    assert calls == [EXPECTED_SETTINGS]
