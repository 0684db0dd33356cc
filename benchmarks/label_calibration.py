"""Fit the coefficients in ``sonomap.labels.open_set`` to simulated draws of labels.

The collections are subsets of the drums and of Fashion-MNIST, and Gaussian blobs. Every class has
labels in a quarter of the draws, which sets the prior. The output replaces the module's constants.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.data.matrices import load_components, load_features
from sonomap.dataset import encode_classes
from sonomap.labels.basis import compute_kernel_basis
from sonomap.labels.examples import Examples
from sonomap.labels.open_set import OpenSetEstimator
from sonomap.neighbors.search import find_nearest_neighbors

COLLECTION_COUNT = 100
DRAW_COUNT = 80
ROWS_PER_DRAW = 20
NEIGHBOR_COUNT = 32


def draw_blobs(rng):
    class_count = rng.choice([2, 3, 4, 8, 20])
    classes = rng.integers(class_count, size=600)
    centers = rng.choice([0.7, 1, 2, 6]) * rng.standard_normal((class_count, 10))
    return (centers[classes] + rng.standard_normal((600, 10))).astype(np.float32), classes


def draw_subset(features, labels, max_row_count, rng):
    classes = encode_classes(labels)
    class_count = rng.choice([2, 3, 4, 6, 10, 10, 10, 10])
    selected_classes = rng.permutation(classes.max() + 1)[:class_count]
    indices = rng.permutation(np.flatnonzero(np.isin(classes, selected_classes)))[:max_row_count]
    return features[indices], classes[indices]


def generate_collections(rng):
    drums = load_features("drums", "timbre")[:2]
    fashion = load_components("fashion")
    for _ in range(COLLECTION_COUNT // 5):
        yield draw_blobs(rng)
        for _ in range(2):
            yield draw_subset(*drums, None, rng)
            yield draw_subset(*fashion, rng.choice([300, 700, 3000]), rng)


def draw_rows(features, rows, sample_size, is_clustered, rng):
    """Draw uniformly, or near one row, as a user does who labels the files of one directory."""
    if is_clustered:
        distances = np.linalg.norm(features[rows] - features[rng.choice(rows)], axis=1)
        rows = rows[np.argsort(distances)[: 2 * sample_size]]
    return rng.permutation(rows)[: min(sample_size, len(rows) // 2)]


def draw_examples(features, classes, is_complete, rng):
    labeled_classes = rng.permutation(np.unique(classes))
    if not is_complete:
        class_count = min(rng.geometric(0.35), len(labeled_classes) - 1)
        labeled_classes = labeled_classes[:class_count]
    label_count = rng.choice([1, 2, 3, 5, 10, 20, 50])
    is_clustered = rng.random() < 0.25
    members = [np.flatnonzero(classes == code) for code in labeled_classes]
    draws = [draw_rows(features, rows, label_count, is_clustered, rng) for rows in members]
    indices = np.concatenate(draws)
    labels = np.unique(classes[indices], return_inverse=True)[1]
    return Examples(indices, labels, groups=indices).draw_sample()


def fit_coefficients(samples):
    features, targets = zip(*samples, strict=True)
    model = LogisticRegression(alpha=1e-5, fit_intercept=False, solver="newton-cholesky")
    return model.fit(np.array(features), targets).coef_[0].round(2)


def main():
    rng = np.random.default_rng(0)
    completeness_samples = []
    membership_samples = []
    for features, classes in generate_collections(rng):
        basis = compute_kernel_basis(features, find_nearest_neighbors(features, NEIGHBOR_COUNT))
        estimator = OpenSetEstimator(basis, basis.mean(axis=0))
        for is_complete in [True, False, False, False] * (DRAW_COUNT // 4):
            examples = draw_examples(features, classes, is_complete, rng)
            model = estimator.fit_model(examples)
            if examples.class_count > 1:
                completeness_samples.append((model.completeness_features, is_complete))
            if is_complete:
                continue
            unlabeled_indices = np.delete(np.arange(len(classes)), examples.indices)
            indices = rng.choice(unlabeled_indices, ROWS_PER_DRAW)
            is_member = np.isin(classes[indices], classes[examples.indices])
            affinities = model.compute_affinities(basis[indices] @ model.weights)
            terms = [np.kron([1, affinity], model.membership_features) for affinity in affinities]
            membership_samples += zip(terms, is_member, strict=True)
    intercept, slope = np.split(fit_coefficients(membership_samples), 2)
    completeness = fit_coefficients(completeness_samples)
    print(f"COMPLETENESS_COEFFICIENTS = np.array({completeness.tolist()})")
    print(f"INTERCEPT_COEFFICIENTS = np.array({intercept.tolist()})")
    print(f"SLOPE_COEFFICIENTS = np.array({slope.tolist()})")


if __name__ == "__main__":
    main()
