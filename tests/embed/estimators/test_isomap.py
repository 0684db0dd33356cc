import numpy as np
from scipy.stats import spearmanr
from sklearn import manifold
from sklearn.datasets import make_swiss_roll

from sonomap import Isomap


def test_positions_match_scikit_learn():
    train_matrix, queries = np.split(make_swiss_roll(700, random_state=0)[0], [600])
    model = Isomap().fit(train_matrix)
    reference = manifold.Isomap(n_neighbors=10).fit(train_matrix)
    signs = np.sign((model.embedding_ * reference.embedding_).sum(axis=0))
    assert np.allclose(model.embedding_ * signs, reference.embedding_, atol=0.01)
    assert np.allclose(model.transform(queries) * signs, reference.transform(queries), atol=0.01)


def test_landmarks_recover_the_swiss_roll_coordinate():
    matrix, coordinate = make_swiss_roll(3000, random_state=0)
    positions = Isomap(n_landmarks=50).fit_transform(matrix)
    assert abs(spearmanr(positions[:, 0], coordinate).statistic) > 0.999
