"""The linear methods, each of which embeds a row x at ``(x - mean) @ axes``.

``matrix`` is (rows, columns), and ``classes`` has a code for each row, or -1 for no label.
"""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.decomposition import PCA
lazy from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from sonomap.dataset import Floats, Indices
from sonomap.neighbors.class_limit import check_class_limit, count_classes
from sonomap.runtime.blas import limit_blas_threads
lazy from sonomap.embed.hda import fit_hda
lazy from sonomap.embed.mds import LandmarkMds, choose_landmarks
lazy from sonomap.neighbors.distances import compute_squared_distances


class Projection(NamedTuple):
    mean: NDArray[np.floating]
    """(columns,)."""
    axes: NDArray[np.floating]
    """(columns, dimensions)."""

    def transform(self, matrix: Floats) -> Floats:
        """Project each row separately, so that its position is independent of the batch."""
        centered = (matrix - self.mean.astype(np.float32))[:, np.newaxis]
        return np.vecdot(centered, np.ascontiguousarray(self.axes.T, np.float32))


def fit_pca_projection(matrix: Floats, dimension_count: int) -> Projection:
    """Fit PCA. Axes beyond the number of rows or columns are zero, as are all for constant data."""
    axes = np.zeros((matrix.shape[1], dimension_count))
    component_count = min(dimension_count, *matrix.shape)
    if np.ptp(matrix, axis=0).any():
        with limit_blas_threads():
            pca = PCA(component_count, random_state=0).fit(matrix)
        axes[:, :component_count] = pca.components_.T
    return Projection(matrix.mean(axis=0, dtype=float), axes)


def fit_mds_projection(
    matrix: Floats, dimension_count: int, landmark_count: int | None, rng: np.random.Generator
) -> Projection:
    """Fit classical MDS, which on Euclidean distances is the PCA of the landmarks."""
    landmarks = matrix[choose_landmarks(len(matrix), landmark_count, rng)]
    squared_distances = np.ascontiguousarray(compute_squared_distances(landmarks, landmarks))
    mds = LandmarkMds.fit(squared_distances, dimension_count)
    mean = landmarks.mean(axis=0, dtype=float)
    return Projection(mean, -2 * (landmarks - mean).T @ mds.projection)


def fit_lda_projection(matrix: Floats, classes: Indices, dimension_count: int) -> Projection:
    """Fit LDA. C classes give C − 1 axes; further axes are principal components of the residual."""
    class_count = count_classes(classes)
    check_class_limit(class_count, "LDA")
    labeled_matrix = matrix[classes >= 0].astype(float)
    labels = classes[classes >= 0]
    axis_count = min(dimension_count, class_count - 1, matrix.shape[1])
    axes = _compute_discriminant_axes(labeled_matrix, labels, axis_count)
    if axes is None:
        class_means = [labeled_matrix[labels == label].mean(axis=0) for label in np.unique(labels)]
        axes = fit_pca_projection(np.array(class_means, np.float32), axis_count).axes
    if axis_count < dimension_count:
        basis = np.linalg.qr(axes).Q
        residual = matrix - matrix @ basis @ basis.T
        residual_axes = fit_pca_projection(residual, dimension_count - axis_count).axes
        # The first residual axis gets half the standard deviation of the first discriminant.
        residual_scale = (matrix @ residual_axes[:, 0]).std() or 1
        residual_axes *= (labeled_matrix @ axes[:, 0]).std() / residual_scale / 2
        axes = np.hstack([axes, residual_axes])
    return Projection(labeled_matrix.mean(axis=0), axes)


def _compute_discriminant_axes(
    matrix: NDArray[np.float64], labels: Indices, axis_count: int
) -> NDArray[np.floating] | None:
    """Return the (columns, axis_count) LDA axes, or None if within-class covariance is singular."""
    if len(labels) == count_classes(labels):
        return None
    lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto")
    try:
        with (
            limit_blas_threads(),
            # scikit-learn warns about classes with one row, which are valid here.
            warnings.catch_warnings(action="ignore", category=UserWarning),
            # Equal class means make its explained variance ratio 0 / 0, which is unused.
            np.errstate(divide="ignore", invalid="ignore"),
        ):
            return lda.fit(matrix, labels).scalings_[:, :axis_count]
    except np.linalg.LinAlgError:
        return None


def fit_hda_projection(matrix: Floats, classes: Indices, dimension_count: int) -> Projection:
    """Fit HDA to the labeled rows."""
    is_labeled = classes >= 0
    codes = np.unique(classes[is_labeled], return_inverse=True)[1].astype(np.int32)
    result = fit_hda(matrix[is_labeled].astype(float), codes, dimension_count)
    return Projection(result.mean, result.components.T)
