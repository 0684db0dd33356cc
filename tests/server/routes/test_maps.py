"""A map's positions, items and scores."""

from urllib.parse import urlencode

import numpy as np
import pytest

from sonomap import metrics


def fetch_view(client, **query):
    map_name = client.fetch_data("api/state")["map"]
    return client.fetch_data(f"api/view?{urlencode({'map': map_name} | query)}")


def test_view_has_positions(audio_project, audio_client):
    positions = fetch_view(audio_client)["xy"]
    np.testing.assert_array_equal(positions.reshape(-1, 2), audio_project.map().xy, strict=True)


def test_view_has_item_names(audio_project, audio_client):
    names = fetch_view(audio_client)["items"]["names"]
    assert names.tobytes().decode().split("\0") == audio_project.map().ids


def test_known_items_are_not_sent_again(audio_client):
    key = fetch_view(audio_client)["items"]["key"]
    assert fetch_view(audio_client, items_key=key)["items"] is None


def test_unchanged_map_keeps_view_id(audio_client):
    assert fetch_view(audio_client)["id"] == fetch_view(audio_client)["id"]


def test_remap_positions_only_selected_rows(table_client):
    rows = list(range(5, 25))
    positions = table_client.fetch_data(table_client.view_path + "remap", {"rows": rows})["xy"]
    assert np.flatnonzero(np.isfinite(positions[::2])).tolist() == rows


def test_remap_needs_three_distinct_rows(table_client):
    response = table_client.send(table_client.view_path + "remap", {"rows": [0, 1, 1]})
    assert response.status == 400
    assert "at least three" in response.data["message"]


def test_scores_match_metrics(table_project, table_client):
    snapshot = table_project.map()
    expected = metrics.trustworthiness(snapshot.features, snapshot.xy, n_neighbors=10)
    scores = table_client.fetch_data(table_client.view_path + "scores")
    assert scores["trustworthiness"] == pytest.approx(expected)
