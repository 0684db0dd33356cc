"""``Project.similar``: ranking, filters, weights and the forms of a query."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import sonomap
from sonomap import SonomapError
from tests.support import SAMPLE_RATE, generate_noise, generate_tone, write_audio

KICK = "drums/kick 01.wav"
RAIN = "textures/rain 01.wav"


@pytest.fixture(scope="module")
def project(library, tmp_path_factory):
    return sonomap.build(library, tmp_path_factory.mktemp("project"))


def find_all_similar(project, **options):
    return [item for item, _ in project.similar(KICK, 200, **options)]


@pytest.mark.parametrize("query", [KICK, [KICK, RAIN]], ids=["one item", "two items"])
def test_ranking_matches_brute_force(project, query):
    snapshot = project.map()
    query_items = [query] if isinstance(query, str) else query
    query_rows = [snapshot.ids.index(item) for item in query_items]
    distances = cdist(snapshot.features[query_rows], snapshot.features).mean(axis=0)
    expected = [
        (snapshot.ids[row], pytest.approx(distances[row], rel=1e-5))
        for row in distances.argsort()
        if row not in query_rows
    ]
    assert project.similar(query, 7) == expected[:7]


def test_text_filter_accepts_values_and_patterns(project):
    items = find_all_similar(project, where={"folder": ["pads", "BELL*"]})
    assert {item.partition("/")[0] for item in items} == {"pads", "bells"}


def test_numeric_filter_accepts_open_range(project):
    durations = zip(project.map().ids, project.table()["seconds"], strict=True)
    expected = {item for item, seconds in durations if seconds >= 2.5}
    assert set(find_all_similar(project, where={"seconds": "2.5.."})) == expected


def test_negated_filter_combines_with_exclude(project):
    items = find_all_similar(project, where={"folder!": "drums"}, exclude=["pads", "hat*"])
    assert len(items) == 96 - 24 - 12 - 6


def test_zero_weights_remove_groups_from_distance(project):
    weights = dict.fromkeys(["spectrum", "texture", "movement", "rhythm", "harmony"], 0)
    weighted_distance = project.similar(KICK, weights=weights)[0].distance
    assert weighted_distance < project.similar(KICK)[0].distance / 2


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"where": {"colour": 1}}, "no column"),
        ({"weights": {"bass": 2}}, "no feature group"),
        ({"where": {"tempo": "fast"}}, "no range"),
    ],
)
def test_invalid_option_is_rejected(project, options, expected_message):
    with pytest.raises(SonomapError, match=expected_message):
        project.similar(KICK, **options)


def test_partial_name_is_resolved(project):
    assert project.similar("KICK 01") == project.similar(KICK)


def test_ambiguous_name_is_rejected_with_examples(project):
    with pytest.raises(SonomapError, match="fits 6 items, such as 'drums/kick 01.wav'"):
        project.similar("kick")


def test_misspelled_name_is_rejected_with_suggestions(project):
    with pytest.raises(SonomapError, match="closest are 'drums/kick 01.wav'"):
        project.similar("drums/kcik 01.wav")


def test_external_file_finds_nonoverlapping_slices_of_recording(tmp_path):
    tone = generate_tone(1500, 1)
    recording = generate_noise(40) + np.pad(tone, (23 * SAMPLE_RATE, 16 * SAMPLE_RATE))
    recording_path = write_audio(tmp_path / "field" / "long.wav", recording)
    query_path = write_audio(tmp_path / "long.wav", generate_noise(1, 5) + tone)
    first, second = sonomap.build(recording_path, slice=1, hop=0.25).similar(query_path, 2)
    assert first.item == "long.wav#t=23,24"
    second_start = float(second.item.partition("=")[2].partition(",")[0])
    assert abs(second_start - 23) >= 1
