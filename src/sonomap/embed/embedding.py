"""One interface to every embedding method: ``fit_embedding`` and ``embed_new_rows``."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.embed import linear
from sonomap.embed.method import MethodConfig
from sonomap.errors import Parameter, UsageError
from sonomap.neighbors import KnnGraph
from sonomap.neighbors.class_limit import count_classes
from sonomap.network.stack import run_forward
lazy from sonomap.embed.isomap import fit_isomap
lazy from sonomap.embed.parametric import fit_parametric
lazy from sonomap.embed.regression import embed_by_regression
lazy from sonomap.embed.sne import DEFAULT_STEP_COUNT, fit_sne
lazy from sonomap.embed.tsne.affinities import get_max_perplexity
lazy from sonomap.embed.tsne.fit import TsneConfig, configure_warm_start, fit_tsne
lazy from sonomap.embed.tsne.schedule import Schedule
lazy from sonomap.embed.tsne.transform import embed_with_tsne
lazy from sonomap.neighbors.spaces import DenseSpace, Space
lazy from sonomap.neighbors.supervised import SupervisedSpace

type Model = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Embedding:
    positions: Floats
    """(rows, dimensions)."""
    model: Model = field(default_factory=dict)
    """The arrays that embed new rows, whose keys are stored. Empty for neighbor-based methods."""
    knn_graph: KnnGraph | None = None
    """The nearest neighbors, if the method computed them."""


def fit_embedding(
    matrix: Floats,
    method: MethodConfig,
    *,
    dimension_count: int = 2,
    classes: Indices | None = None,
    initial_positions: Floats | None = None,
) -> Embedding:
    """Embed the rows of ``matrix``.

    Parameters
    ----------
    matrix : (rows, columns) array
        Scaled features, compared by Euclidean distance.
    method : MethodConfig
        The method and its options.
    dimension_count : int
        The number of output dimensions.
    classes : (rows,) array, optional
        A class code for each row, or -1 for no label. Required if ``method.uses_labels``.
    initial_positions : (rows, dimensions) array, optional
        A previous map from which t-SNE is initialized. The other methods ignore it.
    """
    if classes is None:
        classes = np.full(len(matrix), -1, np.int32)
    if method.uses_labels and count_classes(classes) < 2:
        subject = Parameter("supervised") if method.supervised else method.name
        raise UsageError(
            t"{subject} needs labels of at least two classes: give "
            t"{Parameter('labels', 'folders')}, a file or a column."
        )
    rng = np.random.default_rng(method.seed)
    match method.name:
        case "pca":
            projection = linear.fit_pca_projection(matrix, dimension_count)
        case "mds":
            projection = linear.fit_mds_projection(matrix, dimension_count, method.landmarks, rng)
        case "lda":
            projection = linear.fit_lda_projection(matrix, classes, dimension_count)
        case "hda":
            projection = linear.fit_hda_projection(matrix, classes, dimension_count)
        case "parametric":
            result = fit_parametric(
                matrix,
                dimension_count=dimension_count,
                perplexity=method.perplexity,
                step_count=method.iterations,
                classes=classes if method.supervised else None,
                seed=method.seed,
            )
            return Embedding(result.positions, result.network)
        case _:
            return _fit_neighbor_embedding(
                matrix, method, dimension_count, classes, initial_positions, rng
            )
    model = {"mean": projection.mean, "axes": projection.axes}
    return Embedding(projection.transform(matrix), model)


def _fit_neighbor_embedding(
    matrix: Floats,
    method: MethodConfig,
    dimension_count: int,
    classes: Indices,
    initial_positions: Floats | None,
    rng: np.random.Generator,
) -> Embedding:
    feature_space = DenseSpace(matrix)
    space: Space = SupervisedSpace(feature_space, classes) if method.supervised else feature_space
    if method.name == "isomap":
        model = fit_isomap(space, dimension_count, method.neighbors, method.landmarks, rng)
        return Embedding(model.positions[space.inverse_indices])

    perplexity = method.perplexity
    if perplexity == MethodConfig.perplexity:  # only an explicit value is lowered with a warning
        perplexity = min(perplexity, get_max_perplexity(len(space) - 1))
    if method.name == "sne":
        max_step_count = method.iterations or DEFAULT_STEP_COUNT
        result = fit_sne(space, dimension_count, perplexity, max_step_count, rng)
    else:
        config = TsneConfig(dimension_count, [perplexity], Schedule(method.iterations))
        if initial_positions is not None:
            config = configure_warm_start(config, initial_positions, rng)
        result = fit_tsne(space, config, rng)
    positions = result.positions[space.inverse_indices]
    return Embedding(positions, knn_graph=feature_space.get_knn_graph())


def embed_new_rows(
    method: MethodConfig, embedding: Embedding, matrix: Floats, queries: Floats
) -> Floats:
    """Return the (queries, dimensions) positions of ``queries`` in a fixed ``embedding``.

    ``matrix`` holds the features of ``embedding.positions``, which may be a subset of the rows that
    were fitted. It is used only by the methods that have no model.
    """
    if method.name == "parametric":
        return run_forward(embedding.model, queries)
    if embedding.model:
        projection = linear.Projection(embedding.model["mean"], embedding.model["axes"])
        return projection.transform(queries)
    space = DenseSpace(matrix)
    embed_queries = embed_with_tsne if method.name == "tsne" else embed_by_regression
    return embed_queries(space, embedding.positions[space.unique_indices], queries)
