"""Projects that several benchmarks use."""

import shutil

import sonomap
from benchmarks.data.downloads import download_songs
from benchmarks.data.sounds import generate_loops, generate_notes
from benchmarks.paths import PROJECT_DIRECTORY


def clear_project_directory(name):
    """Delete the project called ``name``, and return its path."""
    directory = PROJECT_DIRECTORY / name
    shutil.rmtree(directory, ignore_errors=True)
    return directory


def build_slices_project():
    """Build the songs as 104,000 one-second slices, one every 0.3 s."""
    return sonomap.build(download_songs(), PROJECT_DIRECTORY / "slices", slice=1, hop=0.3)


def build_million_project():
    """Build the songs, the loops and the notes as half-second slices, one every 50 ms."""
    sources = [download_songs(), generate_loops(), generate_notes()]
    return sonomap.build(sources, PROJECT_DIRECTORY / "million", slice=0.5, hop=0.05)
