"""t-SNE and the networks on a CUDA GPU, beside the CPU path and TorchDR.

It needs no audio. Fashion-MNIST comes from ``benchmarks.data``; the other matrices are generated.
"""

import os
import signal
import sys
import tempfile
from functools import partial

import numpy as np
import torch
from sklearn.datasets import make_blobs

import sonomap
from benchmarks.parts import run_parts
from benchmarks.recall import measure_recall
from benchmarks.reporting import print_header, print_row, print_target
from benchmarks.timing import measure_median_times, measure_process, time_call
lazy from benchmarks.data.matrices import load_components

_TARGET_SECONDS = {70_000: 0.3, 1_000_000: 3}
_RECALL_TOLERANCE = 0.005
_PEER_TIMEOUT_SECONDS = 120


def load_fashion():
    return load_components("fashion")[0]


def generate_blobs(row_count):
    return make_blobs(row_count, 50, centers=200, random_state=0)[0].astype(np.float32)


def generate_manifolds(row_count):
    """Return 40 overlapping curved manifolds of 2 to 9 dimensions, in 50 columns, and their ids."""
    rng = np.random.default_rng(0)
    labels = rng.choice(40, row_count, p=rng.dirichlet(np.ones(40)))
    matrix = 0.02 * rng.standard_normal((row_count, 50), np.float32)
    for label in range(40):
        rows = np.flatnonzero(labels == label)
        latent = rng.standard_normal((len(rows), 2 + label % 8))
        hidden = np.tanh(latent @ rng.normal(0, 0.5, (latent.shape[1], 32)) + rng.normal(size=32))
        matrix[rows] += hidden @ rng.normal(0, 0.2, (32, 50)) + rng.normal(0, 0.3, 50)
    return matrix, labels


def fit_layout(matrix, device, job_count=None):
    return sonomap.TSNE(random_state=0, device=device, n_jobs=job_count).fit_transform(matrix)


def fit_peer_layout(matrix):
    import torchdr

    return torchdr.TSNE(perplexity=30, device="cuda", backend="keops").fit_transform(matrix)


def compare_devices():
    print_header(
        "From matrix to layout", "data", "rows", "device", "median seconds", "recall", "GPU MB"
    )
    matrices = [("Fashion-MNIST", load_fashion())]
    for row_count in _TARGET_SECONDS:
        matrices.append(("manifolds", generate_manifolds(row_count)[0]))
        matrices.append(("blobs", generate_blobs(row_count)))
    for name, matrix in matrices:
        torch.cuda.reset_peak_memory_stats()
        fits = {device: partial(fit_layout, matrix, device) for device in ("cuda", "cpu")}
        recalls = {device: measure_recall(matrix, fit()) for device, fit in fits.items()}
        seconds = measure_median_times(fits)
        peak_megabytes = {"cuda": torch.cuda.max_memory_allocated() // 10**6, "cpu": ""}
        for device in fits:
            cells = (seconds[device], recalls[device], peak_megabytes[device])
            print_row(name, f"{len(matrix):,}", device, *cells)
        print_target("GPU seconds", seconds["cuda"], at_most=_TARGET_SECONDS[len(matrix)])
        print_target("recall lost", recalls["cpu"] - recalls["cuda"], at_most=_RECALL_TOLERANCE)


def compare_peer():
    def raise_timeout(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, raise_timeout)
    fit_peer_layout(load_fashion()[:3000])  # KeOps compiles its kernels
    print_header("Beside TorchDR", "rows", "", "seconds", "recall")
    for matrix in (load_fashion(), generate_manifolds(1_000_000)[0]):
        fits = {"sonomap": partial(fit_layout, device="cuda"), "TorchDR": fit_peer_layout}
        fits["sonomap"](matrix)
        for name, fit in fits.items():
            signal.alarm(_PEER_TIMEOUT_SECONDS)
            try:
                seconds, layout = time_call(fit, matrix)
            except TimeoutError:
                print_row(f"{len(matrix):,}", name, f"over {_PEER_TIMEOUT_SECONDS}", "")
                continue
            finally:
                signal.alarm(0)
            print_row(f"{len(matrix):,}", name, seconds, measure_recall(matrix, layout))


def compare_core_counts():
    core_counts = [count for count in (1, 2, 4, 8, 16) if count <= os.cpu_count()]
    print_header("The CPU path, median seconds by threads", "rows", *core_counts)
    for matrix in (load_fashion(), generate_manifolds(300_000)[0]):
        fit_layout(matrix[:9000], "cpu")
        seconds = measure_median_times(
            {count: partial(fit_layout, matrix, "cpu", count) for count in core_counts}
        )
        print_row(f"{len(matrix):,}", *seconds.values())


def compare_new_processes():
    """Time whole scripts, with imports and CUDA's start-up, which is what ``auto`` must weigh."""
    code = (
        "import sys, numpy, sonomap; sonomap.TSNE(device=sys.argv[1]).fit(numpy.load(sys.argv[2]))"
    )
    print_header("A new process, median seconds", "rows", "cuda", "cpu")
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        for row_count in (100_000, 300_000, 500_000):
            np.save(file.name, generate_manifolds(row_count)[0])
            runs = {
                device: partial(measure_process, "-c", code, device, file.name)
                for device in ("cuda", "cpu")
            }
            print_row(f"{row_count:,}", *measure_median_times(runs).values())


def compare_networks():
    from sonomap.metrics import knn_error

    matrix, labels = generate_manifolds(10_000)
    dataset = sonomap.Dataset(
        ids=list(map(str, range(len(matrix)))),
        matrix=matrix,
        columns=list(map(str, range(matrix.shape[1]))),
        metadata={"label": labels.astype(str).astype(object)},
    )
    print_header("Networks on 10,000 rows", "", "device", "seconds", "5-NN error")
    for device in ("cuda", "cpu"):
        sonomap.ParametricTSNE(max_iter=10, device=device).fit(matrix[:100])
        model = sonomap.ParametricTSNE(random_state=0, device=device)
        seconds, layout = time_call(model.fit_transform, matrix)
        print_row("ParametricTSNE", device, seconds, knn_error(layout, labels))
        with tempfile.TemporaryDirectory() as directory:
            project = sonomap.build(dataset, directory, device="cpu")
            seconds, scores = time_call(project.layers, device=device)
        print_row("layers", device, seconds, scores[-1].error)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA GPU.")
    run_parts(
        compare_devices=compare_devices,
        compare_peer=compare_peer,
        compare_core_counts=compare_core_counts,
        compare_new_processes=compare_new_processes,
        compare_networks=compare_networks,
    )
