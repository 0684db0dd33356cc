"""Random walks."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import chisquare

import sonomap
from sonomap import SonomapError
from sonomap.dataset import create_text_column
from sonomap.neighbors.search import find_nearest_neighbors
from sonomap.playlists.graph import TrackGraph
from sonomap.playlists.rules import SequencingRules
from sonomap.playlists.walk import generate_walk
from tests.support import generate_blobs

POINTS = np.random.default_rng(0).random((600, 2))


@pytest.fixture(scope="module")
def point_project(tmp_path_factory):
    return sonomap.build(POINTS, tmp_path_factory.mktemp("points"))


@pytest.fixture(scope="module")
def walk_rows(point_project):
    return point_project.playlist_walk(0, 9, length=300, seed=1).rows


def test_step_frequencies_match_gaussian_weights():
    walk_count = 3000
    matrix, _ = generate_blobs(60, 3, spread=0)
    graph = TrackGraph.build(matrix, find_nearest_neighbors(matrix, 32))
    empty_tags = create_text_column([""] * 60)
    rules = SequencingRules(empty_tags, empty_tags, 0)
    rng = np.random.default_rng(0)
    step_counts = Counter()
    for _ in range(walk_count):
        _, first_step = islice(generate_walk(graph, rules, [0], np.ones(60, bool), 1, rng), 2)
        step_counts[first_step] += 1

    targets, lengths = graph.get_edges(0)
    weights = np.exp(-np.square(lengths.astype(float) / graph.lengths.mean()))
    observed = [step_counts[target] for target in targets]
    assert chisquare(observed, walk_count * weights / weights.sum()).pvalue > 0.01


def test_random_seed_determines_walk(point_project, walk_rows):
    assert point_project.playlist_walk(0, 9, length=300, seed=1).rows == walk_rows
    assert point_project.playlist_walk(0, 9, length=300, seed=2).rows != walk_rows


def test_walk_starts_with_its_seed_items(walk_rows):
    assert walk_rows[:2] == [0, 9]


def test_walk_repeats_no_item(walk_rows):
    assert len(set(walk_rows)) == 300


def test_stray_increases_distance_from_start(point_project):
    def measure_mean_radius(stray):
        walks = [
            point_project.playlist_walk(0, length=30, stray=stray, seed=seed) for seed in range(5)
        ]
        return np.mean([cdist(POINTS[:1], POINTS[walk.rows]).max() for walk in walks])

    assert measure_mean_radius(stray=0) < 0.7 * measure_mean_radius(stray=1)


def test_walk_has_requested_duration(shared_project):
    playlist = shared_project.playlist_walk("textures/rain 01.wav", minutes=0.6, seed=0)
    assert sum(track.seconds for track in playlist.tracks) == pytest.approx(36, abs=3)


def test_length_above_available_tracks_is_rejected(shared_project):
    with pytest.raises(SonomapError, match="Only 1[0-9] different"):
        shared_project.playlist_walk("drums/kick 01.wav", length=30, where={"folder": "cymbals"})
