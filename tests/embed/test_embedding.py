import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from sonomap.embed.embedding import embed_new_rows, fit_embedding
from sonomap.embed.method import METHOD_NAMES, MethodConfig
from sonomap.errors import UsageError
from tests.support import generate_blobs


@pytest.mark.parametrize("method_name", ["mds", "pca"])
def test_linear_method_preserves_distances_in_a_plane(method_name):
    basis = np.linalg.qr(generate_blobs(6, 2)[0]).Q
    matrix = generate_blobs(80, 2)[0] @ basis.T
    positions = fit_embedding(matrix, MethodConfig(method_name)).positions
    assert np.allclose(pdist(positions), pdist(matrix), atol=1e-3)


@pytest.mark.parametrize("method", [MethodConfig("lda"), MethodConfig(supervised=True)])
def test_supervised_method_requires_labels(method):
    with pytest.raises(UsageError, match="at least two classes: give `labels='folders'`"):
        fit_embedding(generate_blobs(10)[0], method)


@pytest.mark.parametrize("method_name", [name for name in METHOD_NAMES if name != "parametric"])
@given(st.integers(1, 14), st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_small_matrix_gives_finite_embedding_that_accepts_new_rows(
    method_name, row_count, column_count, value_count, seed
):
    method = MethodConfig(method_name)
    if method.uses_labels:
        row_count += 1  # at least one row for each of two classes
    rng = np.random.default_rng(seed)
    matrix = rng.integers(value_count, size=(row_count, column_count)).astype(np.float32)
    embedding = fit_embedding(matrix, method, classes=np.arange(row_count, dtype=np.int32) % 2)
    new_positions = embed_new_rows(method, embedding, matrix, matrix + 0.5)
    assert embedding.positions.shape == new_positions.shape == (row_count, 2)
    assert np.isfinite([embedding.positions, new_positions]).all()
    repeated_positions = embed_new_rows(method, embedding, matrix, matrix)
    assert np.allclose(repeated_positions, embedding.positions, atol=1e-5)
