"""t-SNE, its transform, neighbor search and Isomap, from matrix to result, against their peers."""

import json
import statistics
from functools import partial
from typing import NamedTuple

import faiss
import manifolds_rs
import numpy as np
import openTSNE
import tsne_h2pack
from sklearn import manifold
from sklearn.neighbors import KNeighborsClassifier
lazy from matplotlib.figure import Figure

import sonomap
from benchmarks.data.matrices import load_components, load_pixels
from benchmarks.intelex import HAS_INTELEX, create_intelex_tsne
from benchmarks.layout_quality import EmbeddingScorer, compute_recall, find_exact_neighbors
from benchmarks.parts import run_parts
from benchmarks.paths import CACHE_DIRECTORY, IMAGE_DIRECTORY
from benchmarks.reporting import print_header, print_row, print_target
from benchmarks.timing import measure_seconds, time_call
from sonomap.neighbors.search import find_nearest_neighbors
from sonomap.runtime.execution import get_core_count

DATA_SETS = ("fashion", "mnist", "audio")
ITERATION_COUNT = 750  # openTSNE's default. The others' is 1,000, which would be slower.
NEIGHBOR_COUNT = 90
TRAIN_ROW_COUNT = 60_000
MAX_FULL_SEARCH_SECONDS = 60


def fit_sonomap(matrix, dimension_count, seed):
    return sonomap.TSNE(dimension_count, random_state=seed).fit_transform(matrix)


def fit_opentsne(matrix, dimension_count, seed):
    model = openTSNE.TSNE(
        dimension_count,
        n_jobs=get_core_count(),
        random_state=seed,
        negative_gradient_method="auto" if dimension_count == 2 else "bh",
    )
    return model.fit(matrix)


def fit_manifolds_rs(matrix, _dimension_count, seed):
    approximation = "fft_3k" if len(matrix) > 1000 else "qd"
    model = manifolds_rs.TSNE(n_epochs=ITERATION_COUNT, approx=approximation, seed=seed)
    return model.fit_transform(matrix)


def fit_sklearn_compatible(estimator_class, matrix, dimension_count, seed, **parameters):
    model = estimator_class(
        n_components=dimension_count,
        max_iter=ITERATION_COUNT,
        n_jobs=get_core_count(),
        random_state=seed,
        **parameters,
    )
    return model.fit_transform(matrix)


TSNE_LIBRARIES = frozendict(
    {
        "sonomap": fit_sonomap,
        "openTSNE": fit_opentsne,
        "scikit-learn": partial(fit_sklearn_compatible, manifold.TSNE),
        "scikit-learn-intelex": partial(fit_sklearn_compatible, create_intelex_tsne),
        "manifolds-rs": fit_manifolds_rs,
        "tsne-h2pack": partial(fit_sklearn_compatible, tsne_h2pack.TSNE, knn_method="faiss"),
    }
)


class TsneResult(NamedTuple):
    seconds: float
    kl_divergence: float
    recall: float


def get_results_path(data_set, row_count, dimension_count):
    return CACHE_DIRECTORY / f"tsne-{data_set}-{row_count}-{dimension_count}.json"


def measure_tsne(data_set, row_count, dimension_count=2, seed_count=1, excluded_libraries=()):
    """Print and store the median results. Return sonomap's, and a dict of those of its peers."""
    matrix = load_components(data_set)[0][:row_count]
    scorer = EmbeddingScorer(matrix)
    results = {}
    title = f"{data_set}, {row_count:,} points, {dimension_count}-D"
    print_header(title, "", "seconds", "KL", "recall")
    for library, fit in TSNE_LIBRARIES.items():
        if library in excluded_libraries:
            continue
        if library == "scikit-learn-intelex" and not HAS_INTELEX:
            print_row(library, "not measured: it has no build for this Python")
            continue
        if library != "scikit-learn" and data_set == DATA_SETS[0]:
            fit(matrix[:300], dimension_count, 0)  # imports and compilation
        runs = []
        for seed in range(seed_count):
            seconds, layout = time_call(fit, matrix, dimension_count, seed)
            # In 3-D the libraries optimize different kernels, so each gets its better score.
            kl_divergence = min(
                scorer.compute_kl_divergence(layout, degrees_of_freedom)
                for degrees_of_freedom in range(1, dimension_count)
            )
            runs.append(TsneResult(seconds, kl_divergence, scorer.compute_recall(layout)))
        results[library] = TsneResult(*map(statistics.median, zip(*runs, strict=True)))
        print_row(library, *results[library])
    get_results_path(data_set, row_count, dimension_count).write_text(json.dumps(results))
    return results.pop("sonomap"), results


def print_speedup_target(result, peer_results, min_speedup):
    speedup = min(peer.seconds for peer in peer_results.values()) / result.seconds
    print_target("speedup over the fastest peer", speedup, at_least=min_speedup)


def compare_tsne_2d(
    row_count, *, min_speedup, max_kl_ratio, min_recall_gain, seed_count=1, excluded_libraries=()
):
    """``max_kl_ratio`` and ``min_recall_gain``, which may be None, are relative to openTSNE."""
    for data_set in DATA_SETS:
        result, peer_results = measure_tsne(data_set, row_count, 2, seed_count, excluded_libraries)
        opentsne = peer_results["openTSNE"]
        print_speedup_target(result, peer_results, min_speedup)
        print_target("speedup over openTSNE", opentsne.seconds / result.seconds, at_least=12)
        kl_ratio = result.kl_divergence / opentsne.kl_divergence
        print_target("KL relative to openTSNE", kl_ratio, at_most=max_kl_ratio)
        if min_recall_gain is not None:
            recall_gain = result.recall - opentsne.recall
            print_target("recall minus openTSNE's", recall_gain, at_least=min_recall_gain)


def compare_small_tsne():
    compare_tsne_2d(500, min_speedup=2, max_kl_ratio=1, min_recall_gain=None, seed_count=5)


def compare_medium_tsne():
    compare_tsne_2d(5_000, min_speedup=3, max_kl_ratio=1.02, min_recall_gain=-0.005)


def compare_large_tsne():
    # scikit-learn is among the slowest at 5,000 rows, and takes many minutes at this size.
    compare_tsne_2d(
        70_000,
        min_speedup=6,
        max_kl_ratio=1,
        min_recall_gain=0,
        excluded_libraries=["scikit-learn"],
    )


def compare_tsne_3d():
    for data_set in DATA_SETS:
        excluded_libraries = ["scikit-learn-intelex", "manifolds-rs"]  # these support only 2-D
        if data_set != DATA_SETS[0]:
            excluded_libraries.append("scikit-learn")  # it is the slowest, so it runs only once
        result, peer_results = measure_tsne(
            data_set, 20_000, dimension_count=3, excluded_libraries=excluded_libraries
        )
        print_speedup_target(result, peer_results, min_speedup=2)
        kl_ratio = result.kl_divergence / min(peer.kl_divergence for peer in peer_results.values())
        print_target("KL relative to the best peer", kl_ratio, at_most=1.02)


def compare_transform():
    columns = ("sonomap s", "openTSNE s", "sonomap 5-NN error", "openTSNE 5-NN error")
    print_header("Adding 10,000 points to a map of 60,000", "", *columns)
    for data_set in DATA_SETS:
        matrix, labels = load_components(data_set)
        train_matrix, test_matrix = np.split(matrix, [TRAIN_ROW_COUNT])
        train_labels, test_labels = np.split(labels, [TRAIN_ROW_COUNT])
        model = sonomap.TSNE(random_state=0).fit(train_matrix)
        # Both start from the same embedding, so that only the transform differs.
        affinities = openTSNE.affinity.PerplexityBasedNN(
            train_matrix, n_jobs=get_core_count(), random_state=0
        )
        peer_embedding = openTSNE.TSNEEmbedding(
            model.embedding_.astype(float),
            affinities,
            negative_gradient_method="fft",
            n_jobs=get_core_count(),
        )
        model.transform(matrix[:5])  # loads the kernels
        classifier = KNeighborsClassifier(5).fit(model.embedding_, train_labels)
        seconds, layout = time_call(model.transform, test_matrix)
        peer_seconds, peer_layout = time_call(peer_embedding.transform, test_matrix)
        # openTSNE's transform recenters its embedding.
        peer_offset = np.asarray(peer_embedding).mean(axis=0) - model.embedding_.mean(axis=0)
        error = 1 - classifier.score(layout, test_labels)
        peer_error = 1 - classifier.score(peer_layout - peer_offset, test_labels)
        print_row(data_set, seconds, peer_seconds, error, peer_error)
        print_target("speedup over openTSNE", peer_seconds / seconds, at_least=5)
        print_target("5-NN error minus openTSNE's", error - peer_error, at_most=0)


def measure_hnsw(matrix, sample_indices, expected_indices, min_recall):
    """Return the seconds to build and search, and the recall, at the lowest sufficient efSearch.

    ``expected_indices`` has the exact neighbors of the rows ``sample_indices``.
    """
    k = NEIGHBOR_COUNT + 1  # a row finds itself too
    index = faiss.IndexHNSWFlat(matrix.shape[1], 16)
    build_seconds = measure_seconds(index.add, matrix)
    for ef_search in np.geomspace(32, 4096, 22).astype(int).tolist():
        index.hnsw.efSearch = ef_search
        sample_seconds, (_, indices) = time_call(index.search, matrix[sample_indices], k)
        recall = compute_recall(indices, expected_indices)
        if recall >= min_recall:
            break
    search_seconds = sample_seconds * len(matrix) / len(sample_indices)
    if search_seconds < MAX_FULL_SEARCH_SECONDS:  # a longer search stays an extrapolation
        search_seconds = measure_seconds(index.search, matrix, k)
    return build_seconds + search_seconds, recall


def generate_gaussian_matrix():
    return np.random.default_rng(0).standard_normal((70_000, 50), np.float32)


def iterate_search_matrices():
    for data_set in DATA_SETS:
        yield f"{data_set} × 50", load_components(data_set)[0]
    for data_set in ("fashion", "mnist"):
        yield f"{data_set} × 784", load_pixels(data_set)[0]
    yield "Gaussian × 50", generate_gaussian_matrix()


def compare_neighbor_search():
    print_header("90 neighbours of 70,000", "", "sonomap s", "recall", "FAISS HNSW s", "recall")
    find_nearest_neighbors(generate_gaussian_matrix()[:9000], NEIGHBOR_COUNT)  # loads the kernels
    for name, matrix in iterate_search_matrices():
        sample_indices = np.arange(0, len(matrix), 70)
        _, expected_indices = find_exact_neighbors(matrix[sample_indices], matrix, NEIGHBOR_COUNT)
        seconds, neighbors = time_call(find_nearest_neighbors, matrix, NEIGHBOR_COUNT)
        recall = compute_recall(neighbors.indices[sample_indices], expected_indices)
        peer_seconds, peer_recall = measure_hnsw(
            matrix, sample_indices, expected_indices, min_recall=recall - 0.002
        )
        print_row(name, seconds, recall, peer_seconds, peer_recall)
        print_target("speedup over FAISS HNSW", peer_seconds / seconds, at_least=2)
        print_target("recall", recall, at_least=0.98)


def compare_isomap():
    columns = ("scikit-learn s", "exact s", "default s", "trustworthiness of each")
    print_header("Isomap, 10,000 points", "", *columns)
    for data_set in DATA_SETS:
        matrix = load_components(data_set)[0][:10_000]
        sonomap.Isomap().fit(matrix[:300])  # loads the kernels
        models = [
            manifold.Isomap(n_neighbors=10, n_jobs=-1),
            sonomap.Isomap(n_landmarks=None),
            sonomap.Isomap(),
        ]
        seconds = [measure_seconds(model.fit, matrix) for model in models]
        scores = [
            manifold.trustworthiness(matrix, model.embedding_, n_neighbors=10) for model in models
        ]
        print_row(data_set, *seconds, ", ".join(f"{score:.4f}" for score in scores))
        peer_seconds, exact_seconds, default_seconds = seconds
        peer_score, *sonomap_scores = scores
        default_speedup = peer_seconds / default_seconds
        print_target("exact: speedup over scikit-learn", peer_seconds / exact_seconds, at_least=3)
        print_target("default: speedup over scikit-learn", default_speedup, at_least=20)
        print_target("trustworthiness lost", peer_score - min(sonomap_scores), at_most=0.005)


def plot_tsne_results():
    """Plot time against KL divergence, from the stored results of each size."""
    row_counts = (500, 5_000, 70_000)
    figure = Figure((10, 3.2), layout="constrained")
    for axes, row_count in zip(figure.subplots(1, 3), row_counts, strict=True):
        for data_set, marker in zip(DATA_SETS, "os^", strict=True):
            stored_results = json.loads(get_results_path(data_set, row_count, 2).read_text())
            results = {library: TsneResult(*values) for library, values in stored_results.items()}
            is_in_legend = data_set == DATA_SETS[0] and row_count == row_counts[0]
            for index, library in enumerate(TSNE_LIBRARIES):
                if library not in results:
                    continue
                kl_ratio = results[library].kl_divergence / results["openTSNE"].kl_divergence
                label = library if is_in_legend else None
                axes.plot(
                    results[library].seconds, kl_ratio, marker, color=f"C{index}", label=label
                )
        axes.set(xscale="log", title=f"{row_count:,} points", xlabel="seconds")
        axes.spines[["top", "right"]].set_visible(False)
    figure.supylabel("KL relative to openTSNE", size="medium")
    figure.legend(loc="outside right", frameon=False, title="● Fashion  ■ MNIST  ▲ audio")
    figure.savefig(IMAGE_DIRECTORY / "tsne.png", dpi=130)


if __name__ == "__main__":
    run_parts(
        small=compare_small_tsne,
        medium=compare_medium_tsne,
        large=compare_large_tsne,
        three_dimensions=compare_tsne_3d,
        transform=compare_transform,
        neighbors=compare_neighbor_search,
        isomap=compare_isomap,
        plot=plot_tsne_results,
    )
