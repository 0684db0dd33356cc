"""Each command, run as a process on one library."""

import csv
import json
import shutil
import signal
import socket
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest

import sonomap
from tests.support import (
    generate_blobs,
    generate_tone,
    run_command,
    run_expecting_error,
    start_command,
    write_audio,
)

KICK = "drums/kick 01.wav"


@pytest.fixture(scope="module")
def source(library, tmp_path_factory):
    """The library, with a name that is a formula and an escape sequence, and a broken file."""
    directory = shutil.copytree(library, tmp_path_factory.mktemp("sounds") / "library")
    write_audio(directory / "=cmd()\x1b[2J.wav", generate_tone(440))
    (directory / "bad.wav").write_text("no audio")
    return directory


@pytest.fixture(scope="module")
def build_log(source):
    return run_command("build", source, "--seed", 1).stderr


@pytest.fixture(scope="module")
def built_source(source, build_log):
    return source


@pytest.fixture(scope="module")
def propagation_output(built_source):
    run_command("label", "set", built_source, KICK, "kick 02", "@low")
    run_command("label", "set", built_source, "hat 01", "high")
    return run_command("label", "propagate", built_source).stdout


@pytest.fixture(scope="module")
def export_directory(built_source, propagation_output, tmp_path_factory):
    directory = tmp_path_factory.mktemp("exports")
    for suffix in ("csv", "parquet", "npz", "png", "svg"):
        run_command("export", built_source, "-o", directory / f"map.{suffix}")
    return directory


def test_build_reports_skipped_files(build_log):
    assert "Skipped bad.wav: unreadable" in build_log


def test_status_prints_json(built_source):
    status = json.loads(run_command("status", built_source, "--json").stdout)
    assert status["items"] == 97
    assert status["analysed_last_run"] == 97
    assert status["maps"] == ["timbre-tsne"]
    assert status["skipped"][0]["item"] == "bad.wav"


def test_status_prints_one_fact_a_line(built_source):
    lines = run_command("status", built_source).stdout.splitlines()
    assert lines[2:5] == ["Items     97", "Last run  97 analysed", "Maps      timbre-tsne (shown)"]


def test_similar_passes_its_options_on(built_source):
    options = ["-n", 3, "--json", "--folder", "drums", "--weight", "rhythm=0"]
    records = json.loads(run_command("similar", built_source, KICK, *options).stdout)
    expected = sonomap.Project(built_source).similar(
        KICK, 3, where={"folder": "drums"}, weights={"rhythm": 0}
    )
    assert records == [{"item": item, "distance": distance} for item, distance in expected]


def test_similar_escapes_control_characters(built_source):
    output = run_command("similar", built_source, KICK, "-n", 99).stdout
    assert "=cmd()" in output
    assert "\x1b" not in output


def test_propagate_says_when_accuracy_is_unknown(propagation_output):
    assert "not yet known" in propagation_output


def test_npz_export_loads_without_pickle(export_directory):
    arrays = np.load(export_directory / "map.npz", allow_pickle=False)
    row = arrays["item"].tolist().index("drums/kick 03.wav")
    assert arrays["xy"].shape == (97, 2)
    assert len(arrays["features"]) == 97
    assert arrays["label"][row] == ""
    assert arrays["predicted"][row] == "@low"


def test_csv_and_parquet_exports_agree(export_directory):
    columns = ["x", "y", "seconds"]
    csv_table = pd.read_csv(export_directory / "map.csv")
    parquet_table = pd.read_parquet(export_directory / "map.parquet")
    assert np.allclose(csv_table[columns], parquet_table[columns])


def test_csv_export_holds_no_formula(export_directory):
    with (export_directory / "map.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_imported_export_can_be_undone(built_source, export_directory):
    import_log = run_command("label", "import", built_source, export_directory / "map.csv").stderr
    assert "3 items" in import_log
    assert "3 labels" in run_command("label", "undo", built_source).stderr


def test_playlist_is_printed_written_and_saved(built_source, tmp_path):
    options = ["--length", 6, "-o", tmp_path / "a.m3u8", "--save", "mine"]
    output = run_command("playlist", "path", built_source, KICK, "rain 01", *options).stdout
    assert len(output.splitlines()) == 6
    assert len((tmp_path / "a.m3u8").read_text().splitlines()) == 13
    assert run_command("playlist", "saved", built_source, "mine").stdout == output


def test_export_does_not_overwrite_the_source_table(tmp_path):
    table_path = tmp_path / "table.csv"
    np.savetxt(table_path, generate_blobs(30)[0], delimiter=",")
    run_command("build", table_path)
    assert "sources" in run_expecting_error("export", table_path, "-o", table_path)


def test_demo_is_served_on_loopback_until_interrupted():
    with start_command("demo", "--no-browser") as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        with urlopen(url) as response:
            assert b"<title>sonomap" in response.read()
        summary = next(line for line in process.stderr if "on the map" in line)
        process.send_signal(signal.SIGINT)
        remaining_log = process.communicate(timeout=10)[1]
    assert "512 items" in summary
    assert "Traceback" not in remaining_log
    assert process.returncode == 0


def test_open_names_a_port_that_is_in_use(library):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        error = run_expecting_error("open", library, "--no-browser", "--port", port)
    assert "cannot be used" in error
