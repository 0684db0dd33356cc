"""The data sets as feature matrices and labels."""

import functools

import numpy as np
lazy from sklearn.decomposition import PCA

import sonomap
from benchmarks.data.downloads import download_images, download_songs
from benchmarks.data.projects import build_million_project, build_slices_project
from benchmarks.data.sounds import GROUP_COLUMNS, prepare_collection, read_label_column
from benchmarks.paths import ARRAY_DIRECTORY

_COMPONENT_COUNT = 50
_MIN_PCA_SAMPLE_SIZE = 50_000


def _cache_arrays(prefix):
    """Store the arrays that a function returns, in a file named by ``prefix`` and its arguments.

    Nothing invalidates the files: delete ``ARRAY_DIRECTORY`` after changing a feature set.
    """

    def decorate(compute_arrays):
        @functools.wraps(compute_arrays)
        def load_arrays(*arguments):
            stem = "-".join([prefix, *map(str, arguments)]).replace("/", "-")
            path = ARRAY_DIRECTORY / f"{stem}.npz"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                np.savez(path, *compute_arrays(*arguments))
            return tuple(np.load(path).values())

        return load_arrays

    return decorate


def _draw_rows(total_count, sample_size):
    return np.random.default_rng(0).permutation(total_count)[:sample_size]


def _reduce_dimensions(matrix):
    sample = matrix[:: len(matrix) // _MIN_PCA_SAMPLE_SIZE]
    components = PCA(_COMPONENT_COUNT, random_state=0).fit(sample).transform(matrix)
    return np.ascontiguousarray(components, np.float32)


def load_pixels(name):
    """Return the (70000, 784) pixels of "mnist" or "fashion", from 0 to 1, and the labels."""
    table = sonomap.read_table(download_images(name))
    return table.matrix / np.float32(255), table.metadata["label"]


@_cache_arrays("reduced")
def load_components(name):
    """Return the (70000, 50) principal components of "mnist", "fashion" or "audio", and the labels.

    "audio" is the timbre features of half-second slices of the songs, shuffled and labeled by game.
    """
    if name == "audio":
        dataset = sonomap.extract(download_songs(), slice=0.5, hop=0.44, descriptors=False)
        rows = _draw_rows(len(dataset), 70_000)
        matrix = dataset.standardized()[rows]
        labels = dataset.metadata["folder"][rows].astype(str)
    else:
        matrix, labels = load_pixels(name)
    return _reduce_dimensions(matrix), labels


@_cache_arrays("million_rows")
def load_million_rows():
    """Return one array: the (1000000, 50) principal components of random slices."""
    features = build_million_project().map().features
    rows = _draw_rows(len(features), 1_000_000)
    return [_reduce_dimensions(features[rows])]


def load_slice_features(row_count):
    """Return the features of ``row_count`` random slices of the songs, and the game of each."""
    snapshot = build_slices_project().map()
    rows = _draw_rows(len(snapshot.ids), row_count)
    return snapshot.features[rows], snapshot.dataset.metadata["folder"][rows]


@_cache_arrays("described")
def load_features(collection, feature_set):
    """Return a collection's standardized features, its labels, and its groups or empty strings."""
    directory = prepare_collection(collection)
    dataset = sonomap.extract(directory, features=feature_set, descriptors=False)
    if collection in GROUP_COLUMNS:
        groups = read_label_column(directory, dataset, GROUP_COLUMNS[collection])
    else:
        groups = [""] * len(dataset)
    return dataset.standardized(), dataset.metadata["folder"].astype(str), groups
