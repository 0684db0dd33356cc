"""Temperature scaling: the probability of a class, given that it is one of the labeled classes."""

import numpy as np

from sonomap.dataset import Floats, Indices

DEFAULT_INVERSE_TEMPERATURE = 9.0
_INVERSE_TEMPERATURES = np.geomspace(1, 60, 24)


def select_top_classes(scores: Floats, inverse_temperature: float) -> tuple[Indices, Floats]:
    """Return the highest-scoring class of each row of ``scores``, and its softmax probability."""
    top_classes = scores.argmax(axis=1)
    margins = scores - np.take_along_axis(scores, top_classes[:, np.newaxis], axis=1)
    # A matrix product sums short rows faster than sum(axis=1).
    ones = np.ones(scores.shape[1], np.float32)
    normalizers = np.exp(np.float32(inverse_temperature) * margins) @ ones
    return top_classes.astype(np.int32), np.reciprocal(normalizers, dtype=np.float32)


def fit_inverse_temperature(scores: Floats, labels: Indices) -> float:
    """Minimize the log loss of the top class's probability on held-out ``scores``.

    A weak log-normal prior prevents overconfidence when a few labels are all predicted correctly.
    """
    is_correct = scores.argmax(axis=1) == labels
    losses = 2 * np.log(_INVERSE_TEMPERATURES / DEFAULT_INVERSE_TEMPERATURE) ** 2
    for index, inverse_temperature in enumerate(_INVERSE_TEMPERATURES):
        probabilities = select_top_classes(scores, inverse_temperature)[1]
        likelihoods = np.where(is_correct, probabilities, 1 - probabilities)
        losses[index] -= np.log(likelihoods + 1e-3).sum()
    return float(_INVERSE_TEMPERATURES[losses.argmin()])
