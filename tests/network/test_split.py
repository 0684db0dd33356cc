import numpy as np

from sonomap.network.split import split_dataset


def test_split_is_independent_of_group_numbering():
    groups = np.arange(200, dtype=np.int32) // 2
    classes = groups % 3
    assert (split_dataset(classes, groups, 0) == split_dataset(classes, 99 - groups, 0)).all()
