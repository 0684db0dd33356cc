import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist

from sonomap.errors import Parameter, UsageError
from sonomap.neighbors.spaces import DenseSpace, create_space
from sonomap.neighbors.supervised import SupervisedSpace
from tests.support import generate_blobs


def test_dissimilarities_follow_the_s_isomap_formula():
    matrix, labels = generate_blobs(200, 4, spread=0.5)
    labels[::5] = -1
    labels[7] = 9  # a class with one member
    squared = np.square(cdist(matrix, matrix) / pdist(matrix).mean())
    is_labeled = labels >= 0
    is_other_class = (labels[:, None] != labels) & is_labeled & is_labeled[:, None]
    expected = np.where(
        is_other_class, np.sqrt(np.exp(squared)) - 0.5, np.sqrt(1 - np.exp(-squared))
    )
    neighbors = SupervisedSpace(DenseSpace(matrix), labels.astype(np.int32)).find_neighbors(60)
    assert_allclose(neighbors.distances, np.sort(expected)[:, 1:61], atol=1e-4)


def test_unsupported_metric_error_names_the_parameter():
    matrix, labels = generate_blobs(20)
    with pytest.raises(UsageError, match="Euclidean or cosine") as error:
        SupervisedSpace(create_space(matrix, "manhattan"), labels.astype(np.int32))
    assert error.value.parameters == [Parameter("supervised", True)]
