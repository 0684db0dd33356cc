"""Groups of duplicates, and the ``within`` threshold."""

import shutil

import numpy as np
import pytest
import soundfile

import sonomap
from sonomap.project.query.duplicates import compute_duplicate_distance
from tests.support import write_audio

ORIGINAL = "textures/rain 01.wav"
VERSIONS = {ORIGINAL, "copy.wav", "remaster.mp3"}


@pytest.fixture(scope="module")
def table_project(tmp_path_factory):
    matrix = np.random.default_rng(0).normal(size=(60, 32))
    directory = tmp_path_factory.mktemp("table")
    return sonomap.build(np.vstack([matrix, matrix[:5] + 0.01]), directory, method="pca")


@pytest.fixture(scope="module")
def audio_project(library, tmp_path_factory):
    directory = shutil.copytree(library, tmp_path_factory.mktemp("versions") / "library")
    shutil.copy(directory / ORIGINAL, directory / "copy.wav")
    write_audio(directory / "remaster.mp3", 0.5 * soundfile.read(directory / ORIGINAL)[0])
    return sonomap.build(directory, tmp_path_factory.mktemp("project"))


@pytest.mark.parametrize("within", [0.09, 0.1, 0.11])
def test_explicit_threshold_finds_near_copies(table_project, within):
    assert len(table_project.duplicates(within=within)) == 5


def test_default_threshold_of_table_is_zero(table_project):
    assert compute_duplicate_distance(table_project.map()) == 0


@pytest.mark.parametrize("within", [-1, np.nan])
def test_invalid_threshold_is_rejected(table_project, within):
    with pytest.raises(sonomap.SonomapError, match="`within` must be"):
        table_project.duplicates(within=within)


def test_copy_and_transcoding_are_grouped_with_original(audio_project):
    assert VERSIONS in [{item for item, _ in group} for group in audio_project.duplicates()]


def test_walk_contains_one_version(audio_project):
    playlist = audio_project.playlist_walk("rain 02", length=40, stray=0, seed=0)
    assert len(VERSIONS & set(playlist)) == 1


def test_path_contains_one_version(audio_project):
    playlist = audio_project.playlist_path("rain 02", "wind 01", length=80)
    assert len(VERSIONS & set(playlist)) == 1
