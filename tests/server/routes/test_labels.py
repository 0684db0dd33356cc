"""Labels and predictions."""

from tests.support import get_labels


def test_label_column_has_new_label(table_client):
    path = table_client.view_path + "labels"
    table_client.fetch_data(path, {"rows": [1], "label": "kick"})
    column = table_client.fetch_data(path)["columns"]["label"]
    assert column["names"] == ["kick"]
    assert column["codes"][:3].tolist() == [-1, 0, -1]


def test_undo_reverts_last_step(table_project, table_client):
    table_project.label([0, 1], "kick")
    assert table_client.fetch_data("api/undo", {}) == {"label_count": 2}
    assert get_labels(table_project) == {}


def test_import_reports_unmatched_names(table_project, table_client):
    content = b"item,label\n3,kick\nabsent,snare\n"
    result = table_client.fetch_data(table_client.view_path + "import-labels", content)
    assert result == {"labeled_count": 1, "unmatched_names": ["absent"]}
    assert get_labels(table_project) == {"3": "kick"}


def test_import_error_names_users_file(table_client):
    path = table_client.view_path + "import-labels?name=mine.csv"
    assert table_client.send(path, b"item\n3\n").data["message"].startswith("mine.csv has")


def test_propagation_suggests_rows(table_project, table_client):
    table_project.label({0: "kick", 1: "snare"})
    result = table_client.fetch_data(table_client.view_path + "propagate", {})
    assert result["labeled_count"] == 2
    assert result["label_next"] == list(map(int, table_project.propagate().label_next))
