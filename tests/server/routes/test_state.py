"""The project's state, and the server's constants."""

from contextlib import closing

import pytest

import sonomap
from sonomap.errors import CancelledError
from sonomap.project import prepare_build
from sonomap.runtime.execution import ExecutionConfig, override_execution
from sonomap.runtime.reporter import Reporter
from sonomap.server.page import Page
from sonomap.server.session import Session
from tests.server.client import Client
from tests.support import generate_blobs, generate_tone, write_audio


def test_config_describes_build_options(audio_client):
    descriptions = audio_client.fetch_data("api/config")["build_options"]
    options = {option["name"]: option for option in descriptions}
    assert options["perplexity"]["default"] == sonomap.TSNE().perplexity
    assert options["perplexity"]["methods"] == ["tsne", "sne", "parametric"]
    assert options["scale"]["choices"] == ["auto", "standard", "none"]
    assert "jobs" not in options


def test_config_gives_option_types(audio_client):
    descriptions = audio_client.fetch_data("api/config")["build_options"]
    types = {option["name"]: option["type"] for option in descriptions}
    expected_types = {
        "header": "boolean",
        "seed": "integer",
        "hop": "number",
        "labels": "string",
        "exclude": "string_list",
        "weights": "number_map",
    }
    assert expected_types.items() <= types.items()


def test_skipped_files_are_listed(tmp_path, serve):
    directory = write_audio(tmp_path / "sounds" / "tone.wav", generate_tone(300)).parent
    (directory / "broken.wav").write_text("not audio")
    client = serve(sonomap.build(directory))
    assert client.fetch_data("api/state")["skipped_count"] == 1
    assert [entry["item"] for entry in client.fetch_data("api/skipped")] == ["broken.wav"]


def test_label_revision_changes_with_labels(table_project, table_client):
    revision = table_client.fetch_data("api/state")["label_revision"]
    table_project.label(0, "kick")
    assert table_client.fetch_data("api/state")["label_revision"] != revision


def test_project_has_no_view_before_its_build(tmp_path):
    project, _ = prepare_build(generate_blobs(12)[0], tmp_path / "project", {})
    with closing(Page(Session(project, ExecutionConfig()))) as page:
        client = Client(page.url)
        state = client.fetch_data("api/state")
        assert state["unfinished"]
        assert state["version"] is None
        assert client.send("api/view").status == 404


def test_draft_is_served_before_first_layout(tmp_path):
    class LayoutCanceller(Reporter):
        def show_preview(self, get_positions):
            raise CancelledError

    project, run_build = prepare_build(generate_blobs(40)[0], tmp_path / "project", {})
    with override_execution(reporter=LayoutCanceller()), pytest.raises(CancelledError):
        run_build()
    with closing(Page(Session(project, ExecutionConfig()))) as page:
        client = Client(page.url)
        assert client.fetch_data("api/state")["version"].startswith("draft")
        assert client.fetch_data("api/view")["xy"].shape == (80,)
