import pytest

import sonomap


@pytest.fixture(scope="package")
def shared_project(library, tmp_path_factory):
    """A project of the demo library. Tests must not change it."""
    return sonomap.build(library, tmp_path_factory.mktemp("project"))
