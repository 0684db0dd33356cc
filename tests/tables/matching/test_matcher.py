"""Row identity in a table that is extended and reordered."""

import numpy as np
import pandas as pd

import sonomap
from tests.support import get_labels, get_positions


def test_rows_keep_positions_and_labels_in_extended_reversed_table(tmp_path):
    path = tmp_path / "table.csv"
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 3)), columns=list("abc"))
    frame[:50].to_csv(path, index=False)
    project = sonomap.build(path)
    old_positions = get_positions(project)
    project.label(3, "three")

    frame[::-1].to_csv(path, index=False)
    new_positions = get_positions(sonomap.build(path))
    assert all(new_positions[str(59 - row)] == old_positions[str(row)] for row in range(50))
    assert get_labels(project) == {"56": "three"}
