"""Stored playlists and collections."""


def test_changed_collection_is_listed(table_client):
    path = table_client.view_path + "lists"
    table_client.fetch_data(path, {"kind": "collection", "name": "picks", "add": [4, 2, 7]})
    table_client.fetch_data(path, {"kind": "collection", "name": "picks", "remove": [2]})
    assert table_client.fetch_data(path) == {
        "collection": [{"name": "picks", "rows": [4, 7], "missing": []}],
        "playlist": [],
    }
