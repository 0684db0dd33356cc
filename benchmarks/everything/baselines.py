"""The baseline of each operation: a peer, or the minimum of its work in a well-known library.

No baseline uses sonomap. The imports are lazy, so that a new process pays for those that its
baseline needs, as a command does.
"""

import io
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
lazy import csv
lazy import sqlite3

import numpy as np
lazy import av
lazy import sonara
lazy import torch
lazy from matplotlib.figure import Figure
lazy from pyarrow import csv as arrow_csv
lazy from pyarrow import parquet
lazy from sklearn.decomposition import PCA
lazy from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
lazy from sklearn.linear_model import LogisticRegression
lazy from torch.nn import Linear, ReLU, Sequential
lazy from tsne_h2pack import TSNE as H2PackTSNE

from benchmarks.everything.library import ADDED_FILE_COUNT, LABEL_STRIDE
from benchmarks.intelex import HAS_INTELEX, create_intelex_tsne

_PREVIEW_SECONDS = 6
_MAX_INTELEX_ROW_COUNT = 5000
_BATCH_SIZE = 256
_EPOCH_COUNT = 20


def _describe(description):
    """Set the text that stands for a baseline in the report."""

    def decorate(baseline):
        baseline.description = description
        return baseline

    return decorate


def _list_files(library):
    tree = os.walk(library.sound_directory)
    return [os.path.join(parent, name) for parent, _, names in tree for name in names]


def _decode_file(path):
    with suppress(av.FFmpegError), av.open(path) as container:
        for _ in container.decode(audio=0):
            pass


def _transcode_file(path):
    with (
        suppress(av.FFmpegError),
        av.open(path) as container,
        av.open(io.BytesIO(), "w", "mp3") as output,
    ):
        stream = output.add_stream("libmp3lame", 32_000, layout="mono", bit_rate=64_000)
        for frame in container.decode(audio=0):
            if frame.time > _PREVIEW_SECONDS:
                break
            output.mux(stream.encode(frame))


@_describe("starting Python and NumPy")
def start_python(library):
    pass


@_describe("`stat` of each file")
def stat_files(library):
    for path in _list_files(library):
        os.stat(path)


@_describe("PyAV, from each file to MP3")
def transcode_library(library):
    with ProcessPoolExecutor() as pool:
        list(pool.map(_transcode_file, _list_files(library), chunksize=32))


@_describe("PyAV, from 20 files to MP3")
def transcode_playlist(library):
    for path in _list_files(library)[:20]:
        _transcode_file(path)


@_describe("sonara, with no map")
def analyze_with_sonara(library):
    sonara.analyze_batch(_list_files(library))


@_describe("one brute-force query in NumPy")
def search_neighbors(library):
    features = library.features
    np.argpartition(np.einsum("ij,ij->i", features, features) - 2 * features @ features[0], 10)


@_describe("decoding one file, and a query")
def decode_and_search(library):
    _decode_file(str(library.query_path))
    search_neighbors(library)


@_describe("`stat` of each file, and decoding and a query for ten")
def stat_and_search(library):
    stat_files(library)
    for _ in range(ADDED_FILE_COUNT):
        decode_and_search(library)


@_describe("an SQLite commit of the labels")
def commit_labels(library):
    database_path = library.output_directory / "baseline.db"
    with library.label_path.open() as file, sqlite3.connect(database_path) as connection:
        connection.execute("CREATE TABLE IF NOT EXISTS labels (item PRIMARY KEY, label)")
        connection.executemany("REPLACE INTO labels VALUES (?, ?)", csv.reader(file))


def _fit_labeled_rows(model, library):
    return model.fit(library.features[::LABEL_STRIDE], library.classes[::LABEL_STRIDE])


@_describe("scikit-learn's logistic regression")
def fit_classifier(library):
    _fit_labeled_rows(LogisticRegression(), library).predict_proba(library.features)


@_describe("PyArrow's writer")
def write_csv(library):
    table = parquet.read_table(library.parquet_path)
    arrow_csv.write_csv(table, library.output_directory / "baseline.csv")


@_describe("`numpy.savez`")
def write_npz(library):
    np.savez(library.output_directory / "baseline.npz", library.features, library.xy, library.ids)


@_describe("Matplotlib's scatter plot")
def plot_scatter(library):
    figure = Figure(figsize=(9, 7), dpi=200)
    figure.add_subplot().scatter(*library.xy.T, s=4, c=library.classes)
    figure.savefig(library.output_directory / "baseline.png")


@_describe("scikit-learn's PCA")
def fit_pca(library):
    PCA(2).fit_transform(library.features)


@_describe("scikit-learn's LDA")
def fit_lda(library):
    _fit_labeled_rows(LinearDiscriminantAnalysis(), library).transform(library.features)


def _fit_peer_tsne(matrix):
    parameters = {"max_iter": 750, "n_jobs": os.cpu_count()}
    if len(matrix) > _MAX_INTELEX_ROW_COUNT or not HAS_INTELEX:
        H2PackTSNE(**parameters, knn_method="faiss").fit_transform(matrix)
    else:
        create_intelex_tsne(**parameters).fit_transform(matrix)


@_describe("scikit-learn-intelex's t-SNE, or tsne-h2pack without it or above 5,000 rows")
def fit_tsne(library):
    _fit_peer_tsne(library.features[: library.size])


@_describe("the same t-SNE, of a sixth of the rows")
def fit_subset_tsne(library):
    _fit_peer_tsne(library.features[: library.size // 6])


@_describe("all distances by BLAS")
def compute_all_distances(library):
    features = library.features
    for start in range(0, len(features), _BATCH_SIZE):
        features[start : start + _BATCH_SIZE] @ features.T


@_describe("all distances twice, and five scatter plots")
def compute_and_plot_distances(library):
    for _ in range(2):
        compute_all_distances(library)
    for _ in range(5):
        plot_scatter(library)


@_describe("20 epochs of a minimal PyTorch loop")
def train_autoencoder(library):
    inputs = torch.from_numpy(library.features)
    width = inputs.shape[1]
    network = Sequential(Linear(width, 512), ReLU(), Linear(512, 256), ReLU(), Linear(256, width))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    for batch in inputs.split(_BATCH_SIZE) * _EPOCH_COUNT:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(network(batch), batch).backward()
        optimizer.step()
