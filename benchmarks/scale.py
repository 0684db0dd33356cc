"""Time and memory for a million items, and the throughput of a Dask cluster."""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sonomap
from benchmarks.data.downloads import download_songs
from benchmarks.data.matrices import load_million_rows
from benchmarks.data.projects import build_million_project
from benchmarks.data.sounds import generate_notes
from benchmarks.layout_quality import compute_recall, find_exact_neighbors
from benchmarks.parts import run_parts
from benchmarks.paths import REPORT_DIRECTORY
from benchmarks.recall import measure_recall
from benchmarks.reporting import print_header, print_row, print_target
from benchmarks.timing import measure_command, measure_median_times, measure_process, time_call
from devtools.dask_cluster import DaskCluster
from sonomap.neighbors.search import find_nearest_neighbors
from sonomap.runtime.execution import get_core_count

_NEIGHBOR_COUNT = 90
_RECALL_SAMPLE_SIZE = 500
_SETUP_CODE = frozendict(
    {
        "sonomap": "import sonomap; model = sonomap.TSNE(random_state=0); model.fit(matrix[:9000])",
        "tsne-h2pack": (
            "import tsne_h2pack; model = tsne_h2pack.TSNE(max_iter=750, knn_method='faiss', "
            f"n_jobs={get_core_count()})"
        ),
        "manifolds-rs": (
            "import manifolds_rs; model = manifolds_rs.TSNE(n_epochs=750, approx='fft_3k')"
        ),
    }
)
_TSNE_SCRIPT = """
import signal, time, numpy
matrix = numpy.load({input_path!r})
{setup_code}
signal.alarm({timeout_seconds})
start_time = time.perf_counter()
layout = model.fit_transform(matrix)
numpy.savez({output_path!r}, layout, time.perf_counter() - start_time)"""


class TsneResult(NamedTuple):
    seconds: float
    recall: float
    peak_megabytes: float


def measure_tsne(library, matrix, timeout_seconds=0):
    """Fit in a new process. Raise RuntimeError if it exceeds a nonzero ``timeout_seconds``."""
    with tempfile.TemporaryDirectory() as directory:
        input_path = f"{directory}/matrix.npy"
        output_path = f"{directory}/result.npz"
        np.save(input_path, matrix)
        script = _TSNE_SCRIPT.format(
            input_path=input_path,
            setup_code=_SETUP_CODE[library],
            timeout_seconds=timeout_seconds,
            output_path=output_path,
        )
        megabytes = measure_process("-c", script).peak_megabytes
        layout, seconds = np.load(output_path).values()
    result = TsneResult(float(seconds), measure_recall(matrix, layout), megabytes)
    print_row(library, f"{len(matrix):,}", result.seconds, result.recall, round(megabytes))
    return result


def compare_tsne():
    [matrix] = load_million_rows()
    print_header("t-SNE", "", "rows", "seconds", "recall", "peak MB")
    subset_result = measure_tsne("sonomap", matrix[:100_000])
    result = measure_tsne("sonomap", matrix)
    time_ratio = result.seconds / subset_result.seconds
    print_target("time relative to that of 100,000 rows", time_ratio, at_most=13)
    print_target("megabytes", result.peak_megabytes, at_most=4000)
    peer_results = [measure_tsne("tsne-h2pack", matrix)]
    timeout_seconds = int(peer_results[0].seconds) + 1
    try:
        peer_results.append(measure_tsne("manifolds-rs", matrix, timeout_seconds))
    except RuntimeError:
        print_row("manifolds-rs", f"{len(matrix):,}", "stopped at tsne-h2pack's time", "", "")
    fastest_peer = min(peer_results, key=lambda peer: peer.seconds)
    print_target("speedup over the faster peer", fastest_peer.seconds / result.seconds, at_least=5)
    print_target("recall minus that peer's", result.recall - fastest_peer.recall, at_least=0)


def benchmark_neighbor_search():
    [matrix] = load_million_rows()
    print_header("90 neighbours", "rows", "seconds", "recall", "ns / (N log₂ N)")
    find_nearest_neighbors(matrix[:9000], _NEIGHBOR_COUNT)  # loads the kernels
    queries = matrix[:_RECALL_SAMPLE_SIZE]
    for row_count in (100_000, 300_000, 1_000_000):
        seconds, neighbors = time_call(find_nearest_neighbors, matrix[:row_count], _NEIGHBOR_COUNT)
        _, expected_indices = find_exact_neighbors(queries, matrix[:row_count], _NEIGHBOR_COUNT)
        recall = compute_recall(neighbors.indices[:_RECALL_SAMPLE_SIZE], expected_indices)
        print_row(f"{row_count:,}", seconds, recall, 1e9 * seconds / row_count / np.log2(row_count))


def benchmark_commands():
    project = build_million_project()
    ids = project.map().ids
    project.label({item: item.partition("/")[0] for item in ids[::5000]})
    print_header(f"{len(ids):,} items", "command", "seconds", "peak MB")
    path_command = ["playlist", "path", project.path, ids[0], ids[-1], "--length", 15]
    commands = {
        "build, with no changed files": ["build", project.path],
        "similar": ["similar", project.path, ids[0]],
        "playlist path, first run": path_command,
        "playlist path": path_command,
        "label propagate": ["label", "propagate", project.path],
        "evaluate": ["evaluate", project.path, "-o", REPORT_DIRECTORY / "million"],
    }
    for name, arguments in commands.items():
        seconds, megabytes = measure_command(*arguments)
        print_row(name, seconds, round(megabytes))


def benchmark_cluster():
    sources = {"41 songs": download_songs() / "wesnoth-1.16", "5,040 short MP3s": generate_notes()}
    with tempfile.TemporaryDirectory() as directory, DaskCluster(Path(directory)) as cluster:
        cluster.start_scheduler()
        for _ in range(get_core_count()):
            cluster.start_worker()
        for name, source in sources.items():
            seconds = measure_median_times(
                {
                    "local": partial(sonomap.extract, source, scheduler=None),
                    "cluster": partial(sonomap.extract, source, scheduler=cluster.address),
                }
            )
            print_target(
                f"{name}: the cluster's throughput relative to the local pool's",
                seconds["local"] / seconds["cluster"],
                at_least=0.85,
            )


if __name__ == "__main__":
    run_parts(
        tsne=compare_tsne,
        neighbors=benchmark_neighbor_search,
        commands=benchmark_commands,
        cluster=benchmark_cluster,
    )
