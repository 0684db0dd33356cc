"""MNIST directory layouts."""

import numpy as np
import pytest

from sonomap.tables.read import read_table

IMAGES = np.random.default_rng(0).integers(256, size=(9, 4, 4), dtype=np.uint8)
LABELS = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5], np.uint8)
DOTTED = "{stem}.{suffix}"
NESTED = "{stem}-{suffix}/{stem}-{suffix}"
NESTED_DOTTED = "{stem}-{suffix}/{stem}.{suffix}"


def write_mnist(directory, templates):
    for split, rows in (("train", slice(6)), ("t10k", slice(6, None))):
        for kind, array in (("images", IMAGES[rows]), ("labels", LABELS[rows])):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            for template in templates:
                name = template.format(stem=f"{split}-{kind}", suffix=f"idx{array.ndim}-ubyte")
                (directory / name).parent.mkdir(exist_ok=True)
                (directory / name).write_bytes(header + array.tobytes())


@pytest.mark.parametrize(
    "templates",
    [[DOTTED, NESTED], [DOTTED], [NESTED], [NESTED_DOTTED], [DOTTED, "{stem}-{suffix}"]],
)
def test_each_image_is_read_once_with_its_label(tmp_path, templates):
    write_mnist(tmp_path, templates)
    dataset = read_table(tmp_path)
    np.testing.assert_array_equal(dataset.matrix, IMAGES.reshape(9, -1))
    np.testing.assert_array_equal(dataset.metadata["label"], LABELS)


@pytest.mark.parametrize("depth", [1, 2])
def test_nested_source_finds_labels_in_sibling_directory(tmp_path, depth):
    write_mnist(tmp_path, [NESTED])
    dataset = read_table(tmp_path.joinpath(*["train-images-idx3-ubyte"] * depth))
    np.testing.assert_array_equal(dataset.metadata["label"], LABELS[:6])
