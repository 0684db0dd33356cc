"""NPY, NPZ and IDX files."""

import gzip

import numpy as np
import pytest
from sklearn.datasets import load_digits

import sonomap
from sonomap import read_table
from sonomap.errors import InputError
from tests.support import get_labels

IMAGE_COUNT = 40


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_pickled_objects_are_rejected(tmp_path, name, save):
    save(tmp_path / name, np.array([{}], object))
    with pytest.raises(InputError, match="pickled"):
        read_table(tmp_path / name)


def test_text_with_npy_suffix_is_reported_as_other_format(tmp_path):
    (tmp_path / "a.npy").write_text("a,b\n1,2\n3,4\n")
    with pytest.raises(InputError, match="another format"):
        read_table(tmp_path / "a.npy")


def test_empty_npz_is_rejected(tmp_path):
    np.savez(tmp_path / "a.npz")
    with pytest.raises(InputError, match="no arrays"):
        read_table(tmp_path / "a.npz")


def test_npz_scalars_are_ignored(tmp_path):
    np.savez(tmp_path / "a.npz", rate=44_100, n_train=3, n_test=2, a=[1.5, 2.5], b=[4.5, 0.5])
    assert read_table(tmp_path / "a.npz").matrix.tolist() == [[1.5, 4.5], [2.5, 0.5]]


def test_npz_structured_array_gives_a_column_for_each_field(tmp_path):
    records = np.array([("kick", 7), ("snare", 8)], [("label", "U5"), ("fold", "i4")])
    np.savez(tmp_path / "a.npz", features=np.eye(2), records=records)
    assert read_table(tmp_path / "a.npz").metadata["label"].tolist() == ["kick", "snare"]


def test_npz_complex_matrix_is_rejected(tmp_path):
    np.savez(tmp_path / "a.npz", spectra=np.eye(3) * 1j)
    with pytest.raises(InputError, match=r"'spectra' in .* holds complex128"):
        read_table(tmp_path / "a.npz")


def test_npz_train_and_test_arrays_are_concatenated(tmp_path):
    np.savez(tmp_path / "a.npz", x_train=[[1, 2], [3, 4]], x_test=[[5, 6]])
    dataset = read_table(tmp_path / "a.npz")
    assert dataset.matrix.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert dataset.metadata["split"].tolist() == ["train", "train", "test"]


def write_idx(path, array):
    header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    path.write_bytes(gzip.compress(header + array.astype("u1").tobytes()))


@pytest.fixture(scope="module")
def idx_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("idx")
    digits = load_digits()
    write_idx(directory / "train-images-idx3-ubyte.gz", digits.images[:IMAGE_COUNT])
    write_idx(directory / "train-labels-idx1-ubyte.gz", digits.target[:IMAGE_COUNT])
    return sonomap.build(directory)


def test_idx_gives_image_shape(idx_project):
    assert idx_project.map().dataset.image_shape == (8, 8)


def test_idx_pixels_are_not_scaled(idx_project):
    np.testing.assert_array_equal(idx_project.map().features, load_digits().data[:IMAGE_COUNT])


def test_idx_labels_are_read(idx_project):
    assert get_labels(idx_project)["13"] == "3"
