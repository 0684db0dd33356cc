"""A source finds its project through what release 0.1 stored in ``SONOMAP_HOME``."""

import pytest

import sonomap
from tests.compatibility.readers import read_labels

DEFAULT_PROJECT_FIXTURES = ["audio", "table_with_ids", "table_without_ids"]


@pytest.mark.parametrize("fixture_name", DEFAULT_PROJECT_FIXTURES)
def test_source_opens_its_default_project(expected):
    (source,) = expected["initial_sources"]
    assert read_labels(sonomap.Project(source)) == _get_expected_labels(expected)


@pytest.mark.parametrize("fixture_name", DEFAULT_PROJECT_FIXTURES)
def test_build_reuses_the_default_project(expected):
    (source,) = expected["initial_sources"]
    assert read_labels(sonomap.build(source)) == _get_expected_labels(expected)


@pytest.mark.parametrize("fixture_name", ["sliced"])
def test_source_link_opens_a_project_outside_home(expected):
    (source,) = expected["linked_sources"]
    assert read_labels(sonomap.Project(source)) == _get_expected_labels(expected)


@pytest.mark.parametrize("fixture_name", ["multiple_sources"])
@pytest.mark.parametrize("source_name", ["samples", "external", "loose/first.wav"])
def test_each_source_link_opens_the_shared_project(installation, expected, source_name):
    project = sonomap.Project(installation.root / "data" / source_name)
    assert read_labels(project) == _get_expected_labels(expected)


@pytest.mark.parametrize("fixture_name", ["multiple_sources"])
def test_build_of_the_same_sources_reuses_the_default_project(installation, expected):
    installation.copy_pending_files("restoration")
    project = sonomap.build(expected["initial_sources"])
    assert read_labels(project)["external/first.wav"] == "offline"


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_renamed_source_finds_its_default_project(installation, expected):
    source = installation.root / "data" / "samples"
    renamed_source = source.rename(source.with_name("renamed"))
    assert read_labels(sonomap.build(renamed_source)) == _get_expected_labels(expected)


def _get_expected_labels(expected):
    labels = expected["maps"][expected["status"]["map"]]["labels"]
    # A new, empty project must not pass for the stored one.
    assert labels
    return labels
