"""Every label stays on its own row, or is reported as unmatched."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits

import sonomap
from sonomap import SonomapError
from tests.support import get_labels, get_positions, run_command

ROW_COUNT = 60
FEATURES = list("abcdef")


def generate_frame(seed=0, row_count=ROW_COUNT):
    """The index is each row's true identity. It is never saved."""
    values = np.random.default_rng(seed).normal(size=(row_count, len(FEATURES)))
    index = 1000 * seed + np.arange(row_count)
    return pd.DataFrame(values * 10.0 ** np.arange(-2, 4), index, FEATURES)


class TableProject:
    """A CSV file and its project. Row r is labeled "row r"."""

    def __init__(self, directory, frame, labeled_rows=range(0, ROW_COUNT, 3), **save_options):
        self.path = directory / "table.csv"
        self.project_directory = directory / "project"
        self.labeled_rows = set(labeled_rows)
        self.build(frame, **save_options)
        names = dict(zip(frame.index, self.project.map().ids, strict=True))
        self.project.label({names[row]: f"row {row}" for row in self.labeled_rows})

    def build(self, frame, float_format=None, numbered=False, **options):
        self.frame = frame
        saved_frame = frame.assign(id=range(len(frame))) if numbered else frame
        saved_frame.to_csv(self.path, index=False, float_format=float_format)
        self.project = sonomap.build(self.path, self.project_directory, method="pca", **options)

    def find_unmatched_rows(self):
        """Assert the invariant, and return the labeled rows that are reported as unmatched."""
        labels = zip(self.frame.index, self.project.table()["label"], strict=True)
        matched = {row: label for row, label in labels if label}
        assert matched == {row: f"row {row}" for row in matched}
        unmatched = {int(entry["name"].split()[1]) for entry in self.project.status()["unmatched"]}
        assert unmatched == self.labeled_rows - matched.keys()
        return unmatched


@pytest.fixture
def frame():
    return generate_frame()


@pytest.fixture
def table(tmp_path, frame):
    return TableProject(tmp_path, frame)


@pytest.mark.parametrize("float_format", [None, "%.15g", "%.6g", "%.4g", "%.2f"])
def test_labels_follow_sorted_and_rounded_rows(table, frame, float_format):
    table.build(frame.sort_values("c"), float_format)
    assert table.find_unmatched_rows() == set()


@pytest.mark.parametrize("float_format", ["%.15g", "%.4g", "%.2f"])
def test_rounding_moves_no_row(table, frame, float_format):
    positions = get_positions(table.project)
    table.build(frame, float_format)
    assert get_positions(table.project) == positions


@pytest.mark.parametrize(
    "change_columns",
    [
        lambda frame: frame.assign(g=np.random.default_rng(9).random(len(frame))),
        lambda frame: frame.drop(columns="b"),
        lambda frame: frame.rename(columns=str.upper),
        lambda frame: frame[FEATURES[::-1]],
        lambda frame: frame.assign(a=frame["a"] * 1000),
    ],
    ids=["added", "removed", "renamed", "reordered", "rescaled"],
)
def test_labels_follow_sorted_rows_with_other_columns(table, frame, change_columns):
    table.build(change_columns(frame.sort_values("c")), "%.15g")
    assert table.find_unmatched_rows() == set()


def test_labels_follow_sorted_and_appended_rows_with_drop(table, frame):
    table.build(pd.concat([frame.sort_values("c"), generate_frame(1, 5)]), drop="a,b")
    assert table.find_unmatched_rows() == set()


@pytest.mark.parametrize("numbered", [False, True])
def test_unrelated_table_of_equal_length_takes_no_label(tmp_path, frame, numbered):
    table = TableProject(tmp_path, frame, numbered=numbered)
    table.build(generate_frame(1), numbered=numbered)
    assert table.find_unmatched_rows() == table.labeled_rows


def test_cut_rows_are_counted_in_a_message(table, frame, caplog):
    table.build(frame[:30])
    assert table.find_unmatched_rows() == set(range(30, ROW_COUNT, 3))
    assert "Unmatched: 10 labels" in caplog.text


def test_status_command_lists_unmatched_labels(table, frame):
    table.build(frame[:55])
    assert "Unmatched 57: label row 57" in run_command("status", table.project.path).stdout


def test_labels_return_with_their_rows(table, frame):
    table.build(frame[:30])
    table.build(generate_frame(1))
    table.build(frame.sort_values("d"), "%.15g")
    assert table.find_unmatched_rows() == set()


def test_row_with_an_empty_cell_keeps_its_label_when_the_median_changes(tmp_path, frame):
    frame.loc[3, "c"] = np.nan
    table = TableProject(tmp_path, frame)
    table.build(pd.concat([frame, generate_frame(1, 3) + 50]))
    assert table.find_unmatched_rows() == set()


@pytest.mark.parametrize("numbered", [False, True])
def test_edited_row_keeps_its_label_after_an_append(tmp_path, frame, numbered):
    table = TableProject(tmp_path, frame, numbered=numbered)
    frame.loc[3, "f"] += 5000
    table.build(pd.concat([frame, generate_frame(1, 2)]), numbered=numbered)
    assert table.find_unmatched_rows() == set()


def test_row_number_identifies_a_rewritten_row_if_no_row_has_moved(tmp_path, frame):
    table = TableProject(tmp_path, frame, numbered=True)
    frame.loc[3] += 1
    table.build(pd.concat([frame, generate_frame(1, 2)]), numbered=True)
    assert table.find_unmatched_rows() == set()


def test_renumbered_id_column_is_not_trusted(tmp_path, frame):
    table = TableProject(tmp_path, frame, numbered=True)
    table.build(frame.drop(index=54), numbered=True)
    assert table.find_unmatched_rows() == {54}


def test_regenerated_names_are_not_trusted(tmp_path, frame):
    names = [f"sample {number}" for number in range(ROW_COUNT)]
    table = TableProject(tmp_path, frame.assign(name=names))
    table.build(frame.sort_values("c").assign(name=names), "%.15g")
    assert table.find_unmatched_rows() == set()


def test_names_identify_rows_whose_features_were_computed_again(tmp_path, frame):
    names = [f"track {number}" for number in range(ROW_COUNT)]
    table = TableProject(tmp_path, frame.assign(name=names))
    table.build(generate_frame(1).set_axis(frame.index).assign(name=names)[::-1])
    assert table.find_unmatched_rows() == set()


def test_declared_numeric_ids_identify_rows_whose_features_were_computed_again(tmp_path, frame):
    table = TableProject(tmp_path, frame, numbered=True)
    table.build(generate_frame(1).set_axis(frame.index), numbered=True, id_column="id")
    assert table.find_unmatched_rows() == set()


@pytest.mark.parametrize("float_format", [None, "%.15g"])
def test_rows_with_equal_features_keep_their_own_labels(tmp_path, frame, float_format):
    twins = pd.concat([frame[:30].assign(take="first"), frame[:30].assign(take="second")])
    twins.index = frame.index
    table = TableProject(tmp_path, twins, range(0, ROW_COUNT, 7))
    table.build(twins[::-1], float_format)
    assert table.find_unmatched_rows() == set()


def test_rows_that_can_no_longer_be_told_apart_are_unmatched_until_restored(tmp_path, frame):
    twins = pd.concat([frame[:30].assign(take="first"), frame[:30].assign(take="second")])
    twins.index = frame.index
    table = TableProject(tmp_path, twins, [3])
    table.build(twins[::-1].drop(columns="take"))
    assert table.find_unmatched_rows() == {3}
    table.build(twins)
    assert table.find_unmatched_rows() == set()


def test_sibling_in_a_parameter_grid_is_not_taken_for_an_edit(tmp_path):
    grid = pd.DataFrame(list(np.ndindex(3, 3, 3, 3)), columns=list("abcd")) * 1.37
    table = TableProject(tmp_path, grid[:80], [79])
    table.build(grid.drop(index=79))
    assert table.find_unmatched_rows() == {79}


def test_similar_images_are_not_taken_for_edits(tmp_path):
    digits = load_digits(as_frame=True).data
    table = TableProject(tmp_path, digits[::2], digits.index[::2])
    table.build(digits[1::2])
    assert table.find_unmatched_rows() == table.labeled_rows


def test_label_file_follows_sorted_rows(tmp_path, frame):
    table = TableProject(tmp_path, frame, [])
    label_path = tmp_path / "labels.csv"
    label_path.write_text("item,label\n" + "".join(f"{row},row {row}\n" for row in range(40)))
    table.labeled_rows = set(range(40))
    table.build(frame, labels=label_path)
    table.build(frame.sort_values("c"), "%.15g", labels=label_path)
    assert table.find_unmatched_rows() == set()

    label_path.write_text(label_path.read_text().replace("39,row 39\n", ""))
    table.labeled_rows.remove(39)
    table.project.update()
    assert table.find_unmatched_rows() == set()


def test_label_file_written_for_the_new_order_is_read_in_that_order(tmp_path, frame):
    table = TableProject(tmp_path, frame, [])
    table.labeled_rows = set(frame.index)
    label_path = tmp_path / "labels.csv"
    for version in (frame, frame.sort_values("c")):
        lines = [f"{position},row {row}\n" for position, row in enumerate(version.index)]
        label_path.write_text("item,label\n" + "".join(lines))
        table.build(version, labels=label_path)
    assert table.find_unmatched_rows() == set()


def test_kept_map_opens_after_the_columns_change(table, frame):
    positions = get_positions(table.project)
    labels = get_labels(table.project)
    table.build(frame[::-1].drop(columns="b"))
    assert get_positions(table.project, "pca.1") == positions
    assert table.project.map("pca.1").dataset.columns == FEATURES
    old_table = table.project.table("pca.1")
    assert list(old_table["label"]) == [labels.get(item, "") for item in old_table["item"]]
    assert len(table.project.similar("0", map="pca.1")) == 10


def test_removed_row_cannot_be_added_to_a_list(table, frame):
    playlist = table.project.playlist_path("1", "59", length=2)
    table.build(frame[:55])
    with pytest.raises(SonomapError, match="no longer in the table"):
        playlist.save("stale")


CHANGES = {
    "sort": lambda frame, rng: frame.sample(frac=1, random_state=rng),
    "cut": lambda frame, rng: frame.drop(index=frame.index[3:][rng.random(len(frame) - 3) < 0.3]),
    "append": lambda frame, rng: pd.concat([frame, generate_frame(rng.integers(2, 10**6), 4)]),
    "edit": lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.02, 7.5),
    "blank": lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.02),
    "add column": lambda frame, rng: frame.assign(extra=rng.random(len(frame))),
    "drop column": lambda frame, rng: frame.iloc[:, 1:] if frame.shape[1] > 3 else frame,
    "replace": lambda frame, rng: generate_frame(rng.integers(2, 10**6), len(frame)),
    "restore": lambda frame, rng: generate_frame(),
}
STEPS = st.tuples(
    st.lists(st.sampled_from(list(CHANGES)), min_size=1, max_size=3),
    st.sampled_from([None, "%.15g", "%.5g", "%.3f"]),
)


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=1, max_size=5), st.booleans(), st.integers(0, 2**16))
def test_any_sequence_of_changes_leaves_each_label_on_its_row(
    tmp_path_factory, steps, numbered, seed
):
    rng = np.random.default_rng(seed)
    frame = generate_frame()
    table = TableProject(tmp_path_factory.mktemp("table"), frame, numbered=numbered)
    for change_names, float_format in steps:
        previous_rows = set(frame.index)
        for name in change_names:
            frame = CHANGES[name](frame, rng)
        # A new row under the number of a removed one cannot be told from an edit of it.
        is_number_reused = bool(previous_rows - set(frame.index)) and "append" in change_names
        table.build(frame, float_format, numbered and not is_number_reused)
        table.find_unmatched_rows()
