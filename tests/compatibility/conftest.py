"""Fixtures that install a captured project for each test."""

import pytest

import sonomap
from tests.compatibility.installation import install_fixture


@pytest.fixture
def installation(fixture_name, tmp_path, monkeypatch):
    """The format-1 fixture named by the test's ``fixture_name`` parameter, not yet opened."""
    installation = install_fixture(fixture_name, tmp_path)
    monkeypatch.setenv("SONOMAP_HOME", str(installation.home_directory))
    return installation


@pytest.fixture
def project(installation):
    return sonomap.Project(installation.project_directory)


@pytest.fixture
def expected(installation):
    return installation.expected
