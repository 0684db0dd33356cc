"""Similar items, duplicates and playlists."""

import base64

import numpy as np

import sonomap
from tests.support import generate_blobs


def test_similar_matches_project(audio_project, audio_client):
    ids = audio_project.map().ids
    matches = audio_client.fetch_data(audio_client.view_path + "similar", {"rows": [3]})
    names = [ids[row] for row in matches["rows"]]
    assert list(zip(names, matches["distances"], strict=True)) == audio_project.similar(ids[3], 12)


def test_similar_applies_mask(audio_client):
    mask = np.isin(np.arange(96), [1, 40, 95])
    allowed = base64.b64encode(np.packbits(mask, bitorder="little")).decode()
    body = {"rows": [3], "allowed": allowed}
    matches = audio_client.fetch_data(audio_client.view_path + "similar", body)
    assert sorted(matches["rows"]) == [1, 40, 95]


def test_uploaded_copy_is_nearest_to_its_original(library, audio_project, audio_client):
    content = (library / audio_project.map().ids[7]).read_bytes()
    matches = audio_client.fetch_data(audio_client.view_path + "similar-to-file", content)
    assert matches["rows"][0] == 7


def test_upload_error_names_users_file(audio_client):
    path = audio_client.view_path + "similar-to-file?name=notes.txt"
    response = audio_client.send(path, b"not audio")
    assert response.status == 400
    assert response.data["message"] == (
        "notes.txt is unreadable: it is damaged, or is not audio. Try another file."
    )


def test_duplicates_are_groups_of_rows(tmp_path, serve):
    matrix = generate_blobs(20)[0]
    matrix[11] = matrix[4]
    client = serve(sonomap.build(matrix, tmp_path / "project", method="pca"))
    assert client.fetch_data(client.view_path + "duplicates", {}) == [[4, 11]]


def test_path_matches_project(audio_project, audio_client):
    ids = audio_project.map().ids
    body = {"rows": [0, 90], "length": 8}
    rows = audio_client.fetch_data(audio_client.view_path + "playlist", body)
    assert rows == audio_project.playlist_path(ids[0], ids[90], length=8).rows


def test_walk_avoids_vetoed_rows(audio_client):
    path = audio_client.view_path + "playlist"
    body = {"rows": [0], "walk": True, "length": 6, "stray": 1, "seed": 0}
    vetoed_rows = audio_client.fetch_data(path, body)[1:]
    rows = audio_client.fetch_data(path, body | {"vetoed": vetoed_rows})
    assert len(rows) == 6
    assert set(rows).isdisjoint(vetoed_rows)
