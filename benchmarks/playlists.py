"""Hubness correction, the smoothness of paths, and the speed of search and playlists."""

import statistics

import numpy as np
from scipy.stats import skew

import sonomap
from benchmarks.data.downloads import download_songs, get_supplied_path
from benchmarks.data.projects import build_slices_project
from benchmarks.parts import run_parts
from benchmarks.paths import PROJECT_DIRECTORY
from benchmarks.reporting import print_header, print_row, print_target
from benchmarks.timing import measure_command, measure_seconds
from sonomap.neighbors import KNN_GRAPH_DEGREE
from sonomap.neighbors.hubs import compute_local_scales, correct_hubness
from sonomap.neighbors.search import find_nearest_neighbors

_NEIGHBOR_COUNT = 10
_PATH_LENGTH = 15
_PAIR_COUNT = 100


def build_projects():
    directories = {"soundtracks": download_songs(), "gtzan-100": get_supplied_path("gtzan-100")}
    for name, directory in directories.items():
        yield name, sonomap.build(directory, PROJECT_DIRECTORY / name)


def compute_hubness(neighbor_indices):
    """Return the skewness of the number of times that each row is a neighbor."""
    return float(skew(np.bincount(neighbor_indices.ravel(), minlength=len(neighbor_indices))))


def compute_label_precision(neighbor_indices, labels):
    return float((labels[neighbor_indices] == labels[:, np.newaxis]).mean())


def score_hubness_correction():
    print_header("Ten neighbours", "", "hubness", "corrected", "label precision", "corrected")
    for name, project in build_projects():
        labels = project.table()["folder"]
        neighbors = find_nearest_neighbors(project.map().features, KNN_GRAPH_DEGREE)
        local_scales = compute_local_scales(neighbors)
        indices = neighbors.indices[:, :_NEIGHBOR_COUNT]
        corrected_indices = correct_hubness(neighbors, local_scales, _NEIGHBOR_COUNT).indices
        hubness = compute_hubness(indices)
        corrected_hubness = compute_hubness(corrected_indices)
        precision = compute_label_precision(indices, labels)
        corrected_precision = compute_label_precision(corrected_indices, labels)
        print_row(name, hubness, corrected_hubness, precision, corrected_precision)
        print_target("fraction of the hubness left", abs(corrected_hubness) / hubness, at_most=0.5)
        print_target("precision gained", corrected_precision - precision, at_least=0)


def plan_linear_path(features, start_row, end_row, length):
    """Return the distinct rows nearest to ``length`` evenly spaced points between two rows."""
    rows = [start_row]
    for fraction in np.linspace(0, 1, length)[1:-1]:
        offsets = features - (1 - fraction) * features[start_row] - fraction * features[end_row]
        distances = np.linalg.norm(offsets, axis=1)
        distances[[*rows, end_row]] = np.inf
        rows.append(distances.argmin())
    return [*rows, end_row]


def compute_max_step(path_features):
    return float(np.linalg.norm(np.diff(path_features, axis=0), axis=1).max())


def score_paths():
    title = f"Largest step of {_PATH_LENGTH} tracks, mean of {_PAIR_COUNT} pairs"
    print_header(title, "", "sonomap", "nearest to a line", "pairs where sonomap's is smaller")
    for name, project in build_projects():
        snapshot = project.map()
        ids = snapshot.ids
        rng = np.random.default_rng(0)
        steps = np.empty(_PAIR_COUNT)
        linear_steps = np.empty(_PAIR_COUNT)
        for index in range(_PAIR_COUNT):
            start_row, end_row = rng.choice(len(ids), 2, replace=False)
            playlist = project.playlist_path(ids[start_row], ids[end_row], length=_PATH_LENGTH)
            linear_rows = plan_linear_path(snapshot.features, start_row, end_row, _PATH_LENGTH)
            steps[index] = compute_max_step(snapshot.features[playlist.rows])
            linear_steps[index] = compute_max_step(snapshot.features[linear_rows])
        print_row(name, steps.mean(), linear_steps.mean(), f"{(steps < linear_steps).mean():.0%}")
        step_ratio = steps.mean() / linear_steps.mean()
        print_target("largest step relative to the line's", step_ratio, at_most=1)


def benchmark_queries():
    project = build_slices_project()
    ids = project.map().ids
    print(f"\n{len(ids):,} items")
    row_pairs = np.random.default_rng(0).integers(len(ids), size=(21, 2))
    item_pairs = [(ids[start_row], ids[end_row]) for start_row, end_row in row_pairs]

    def time_query(name, query, max_milliseconds):
        first_time, *later_times = (1000 * measure_seconds(query, *pair) for pair in item_pairs)
        description = f"ms for {name} (the first call took {first_time:.0f})"
        print_target(description, statistics.median(later_times), at_most=max_milliseconds)

    def plan_fixed_length_path(start, end):
        project.playlist_path(start, end, length=_PATH_LENGTH)

    time_query("similar", lambda start, _: project.similar(start), 10)
    time_query("playlist_path", project.playlist_path, 100)
    time_query(f"playlist_path of {_PATH_LENGTH}", plan_fixed_length_path, 100)
    time_query("playlist_walk of 20", lambda start, _: project.playlist_walk(start, seed=0), 100)

    start, end = item_pairs[0]
    commands = {
        "similar": [start],
        "playlist walk": [start],
        "playlist path": [start, end, "--length", _PATH_LENGTH],
    }
    for command, arguments in commands.items():
        seconds = statistics.median(
            measure_command(*command.split(), project.path, *arguments).seconds for _ in range(3)
        )
        print_target(f"seconds for the command {command}", seconds, at_most=1)


if __name__ == "__main__":
    run_parts(hubs=score_hubness_correction, paths=score_paths, speed=benchmark_queries)
