"""Detection of flattened images."""

import numpy as np
from sklearn.datasets import load_digits

from sonomap import read_table


def test_flattened_digits_are_images():
    assert read_table(load_digits().data).image_shape == (8, 8)


def test_embedding_of_square_size_is_not_image():
    assert read_table(np.random.default_rng(0).random((50, 64))).image_shape is None
