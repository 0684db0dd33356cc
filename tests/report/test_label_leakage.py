import numpy as np

from sonomap.report.study import Study
from tests.support import generate_blobs


def test_supervised_embeddings_are_fitted_without_the_test_labels():
    # These labels are independent of the features, so only leakage could predict them.
    matrix, labels = generate_blobs(300, classes=2, spread=0)
    for points in Study(matrix, labels.astype(np.int32)).evaluate_supervised().values():
        assert np.mean([point["error"] for point in points]) > 0.42
