"""The manual's examples run, its links and paths exist, and its reference pages are current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sonomap
from tests.reference_pages import generate_api_reference, generate_command_reference
from tests.support import generate_blobs, generate_clicks, run_python, write_audio

ROOT = Path(__file__).parents[1]
DOCS_DIRECTORY = ROOT / "docs"
MANUAL_PAGES = sorted(DOCS_DIRECTORY.glob("*.md"))
ALL_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL_PAGES]


def parametrize_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def extract_examples(page, language):
    pattern = rf"^```{language}\n(.*?)^```"
    return "".join(re.findall(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL))


def extract_anchors(page):
    """Return the anchors that GitHub generates for the headings of ``page``."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.fixture
def example_environment(library, tmp_path):
    """Return environment variables for a home directory with the files that the examples name."""
    for name in ("Samples", "Music"):
        shutil.copytree(library, tmp_path / name)
    write_audio(tmp_path / "Recordings" / "field.wav", generate_clicks(2, 12))
    write_audio(tmp_path / "query.wav", generate_clicks(2, 2))
    (tmp_path / "labels.csv").write_text("file,label\ndrums/kick 01.wav,kick\n")
    matrix, labels = generate_blobs(120)
    frame = pd.DataFrame(matrix).add_prefix("f").assign(label=labels, fold=np.arange(120) // 24)
    frame.to_csv(tmp_path / "table.csv", index=False)
    return os.environ | {
        "HOME": str(tmp_path),
        "SONOMAP_HOME": str(tmp_path / "data"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }


@parametrize_pages([page for page in MANUAL_PAGES if extract_examples(page, "(?:sh|python)")])
def test_examples_run(page, example_environment):
    # `open` would serve until interrupted.
    commands = extract_examples(page, "sh").replace("sonomap open", "sonomap build")
    result = subprocess.run(
        ["bash", "-ec", commands], env=example_environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    run_python("-c", extract_examples(page, "python"), env=example_environment)


@parametrize_pages(ALL_PAGES)
def test_link_targets_exist(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for relative_path, anchor in links:
        target = page.parent / relative_path if relative_path else page
        assert target.exists(), relative_path
        if anchor:
            assert anchor in extract_anchors(target)


def test_module_paths_in_methods_page_exist():
    text = (DOCS_DIRECTORY / "methods.md").read_text("utf-8")
    paths = re.findall(r"`((?!src/)\w+/[\w/.]*)`", text)
    assert paths
    assert [path for path in paths if not (ROOT / "src" / "sonomap" / path).exists()] == []


@pytest.mark.parametrize(
    ("file_name", "generate_page"),
    [("commands.md", generate_command_reference), ("api.md", generate_api_reference)],
    ids=["commands", "api"],
)
def test_reference_page_is_current(file_name, generate_page):
    page = DOCS_DIRECTORY / file_name
    expected = generate_page()
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(expected, "utf-8")
    assert page.read_text("utf-8").split() == expected.split(), "Regenerate it with UPDATE_DOCS=1."


def test_api_reference_covers_every_exported_name():
    text = (DOCS_DIRECTORY / "api.md").read_text("utf-8")
    exported_names = [name for name in sonomap.__all__ if not name.startswith("_")]
    assert [name for name in exported_names if f"sonomap.{name}" not in text] == []
