import numpy as np
import pytest

import sonomap
from sonomap.errors import NotFoundError


@pytest.fixture(scope="module")
def sparse_project(library, tmp_path_factory):
    directory = tmp_path_factory.mktemp("project")
    return sonomap.build(library, directory, features="sparse", method="pca")


def test_dictionary_is_exported_as_arrays(sparse_project, tmp_path):
    assert np.load(sparse_project.export_dictionary(tmp_path / "d.npz"))["atoms"].shape == (225, 96)


def test_dictionary_is_exported_as_a_picture(sparse_project, tmp_path):
    assert sparse_project.export_dictionary(tmp_path / "d.png").stat().st_size > 10_000


def test_missing_dictionary_names_the_option(project, tmp_path):
    with pytest.raises(NotFoundError, match="`features='sparse'`"):
        project.export_dictionary(tmp_path / "d.npz")
