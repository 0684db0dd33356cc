"""Time one Python call for ``benchmarks.regression``, and print its best time in seconds.

This module runs under both versions of sonomap, so it uses only the documented interface. Each
``prepare_`` function does the untimed setup, and returns the call to time.
"""

import sys
import time
from functools import partial

import numpy as np

import sonomap
from benchmarks.timing import measure_seconds

_MIN_TOTAL_SECONDS = 0.5
_QUERY_COUNT = 20


def prepare_tsne(matrix_path):
    return partial(sonomap.TSNE(random_state=0).fit_transform, np.load(matrix_path))


def prepare_isomap(matrix_path):
    return partial(sonomap.Isomap().fit_transform, np.load(matrix_path))


def prepare_trustworthiness(matrix_path):
    """Score the first two principal components, so that both versions get the same layout."""
    matrix = np.load(matrix_path)
    return partial(sonomap.metrics.trustworthiness, matrix, matrix[:, :2].copy(), n_neighbors=10)


def prepare_read_table(table_path):
    return partial(sonomap.read_table, table_path)


def prepare_similar(project_directory):
    project = sonomap.Project(project_directory)
    items = project.map().ids[:_QUERY_COUNT]
    return lambda: [project.similar(item) for item in items]


def prepare_propagate(project_directory):
    return sonomap.Project(project_directory).propagate


def measure_best_time(function):
    function()  # imports modules and loads kernels
    deadline = time.perf_counter() + _MIN_TOTAL_SECONDS
    best_seconds = measure_seconds(function)
    while time.perf_counter() < deadline:
        best_seconds = min(best_seconds, measure_seconds(function))
    return best_seconds


PREPARE_FUNCTIONS = frozendict(
    tsne=prepare_tsne,
    isomap=prepare_isomap,
    trustworthiness=prepare_trustworthiness,
    read_table=prepare_read_table,
    similar=prepare_similar,
    propagate=prepare_propagate,
)

if __name__ == "__main__":
    call_name, input_path = sys.argv[1:]
    print(measure_best_time(PREPARE_FUNCTIONS[call_name](input_path)))
