import numpy as np
import pytest

import sonomap
from tests.support import SAMPLE_RATE, generate_clicks, generate_noise, generate_tone, write_audio


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Return a file of 88 seconds, silent from 40 to 60, whose name resembles a slice's id."""
    parts = [generate_tone(220, 40), np.zeros(20 * SAMPLE_RATE), generate_tone(880, 28)]
    return write_audio(tmp_path_factory.mktemp("slices") / "a#t=1.wav", np.concatenate(parts))


@pytest.fixture(scope="module")
def dataset(path):
    return sonomap.extract(path.parent, slice=20)


def test_ids_name_the_spans_that_are_not_silent(dataset):
    assert dataset.ids == [f"a#t=1.wav#t={span}" for span in ("0,20", "20,40", "60,80", "80,88")]


def test_descriptors_are_measured_for_each_slice(dataset):
    assert dataset.metadata["pitch"] == pytest.approx([220, 220, 880, 880], rel=0.01)


def test_clip_has_the_path_and_span(dataset, path):
    assert dataset.clips[2] == (str(path), 60, 80)


def test_short_hop_gives_overlapping_slices(path):
    ids = sonomap.extract(path.parent, slice=1.5, hop=0.25).ids
    assert ids[:2] == ["a#t=1.wav#t=0,1.5", "a#t=1.wav#t=0.25,1.75"]


def test_long_hop_leaves_gaps(path):
    assert len(sonomap.extract(path.parent, slice=1, hop=33)) == 3


def test_onset_slicing_finds_every_onset_of_a_long_file(tmp_path):
    write_audio(tmp_path / "hits.wav", generate_clicks(1 / 0.7, 70) + 0.003 * generate_noise(70, 1))
    start_times = sonomap.extract(tmp_path, slice="onsets").metadata["start"]
    assert start_times == pytest.approx(0.7 * np.arange(100) - 0.012, abs=0.02)
