from contextlib import ExitStack, closing

import pytest

import sonomap
from tests.server.client import Client
from tests.support import generate_blobs


@pytest.fixture
def serve():
    """Serve a project until the test ends, and return a client of it."""
    with ExitStack() as stack:

        def create_client(project):
            page = stack.enter_context(closing(project.show(browser=False)))
            return Client(page.url)

        yield create_client


@pytest.fixture(scope="package")
def audio_project(library, tmp_path_factory):
    """Tests must not change it."""
    return sonomap.build(library, tmp_path_factory.mktemp("server") / "project", method="pca")


@pytest.fixture(scope="package")
def audio_client(audio_project):
    with closing(audio_project.show(browser=False)) as page:
        yield Client(page.url)


@pytest.fixture
def table_project(tmp_path):
    return sonomap.build(generate_blobs(40)[0], tmp_path / "project", method="pca")


@pytest.fixture
def table_client(table_project, serve):
    return serve(table_project)
