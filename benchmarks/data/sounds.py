"""Generated sound libraries, and the labels of the labeled ones."""

import csv
from contextlib import suppress

import numpy as np

import sonomap
from benchmarks.data.downloads import download_debian_files, get_supplied_path
from benchmarks.paths import CACHE_DIRECTORY, get_unseen_directory
from sonomap.audio.io.decode import AudioBlock
from sonomap.audio.io.encode import encode_wav
from sonomap.audio.io.playback import load_clip
from sonomap.dataset import Clip
lazy from benchmarks.render import render_loops, render_notes

GROUP_COLUMNS = frozendict(esc10="fold", drums="kit", loops="font", notes="font")
"""For each collection, the column of its labels.csv whose groups are held out together."""

_UNSEEN_PACKAGES = ("lmms-common", "tuxpaint-stamps-default", "klettres-data", "ktuberling-data")
_UNSEEN_PATTERNS = ("*.ogg", "*.opus", "*.wav", "*.flac")
_MAX_ORIGINAL_COUNT = 10_000
_MAX_EXCERPT_SOURCE_BYTES = 1e6
_EXCERPT_RATE = 22_050
_EXCERPT_LENGTH = _EXCERPT_RATE // 2
_EXCERPT_PREROLL_LENGTH = 500
_TINY_FILE_RATE = 8000
_TINY_FILE_LENGTH = 400
_TINY_FILES_PER_DIRECTORY = 100


def generate_loops():
    return render_loops(CACHE_DIRECTORY / "loops")


def generate_notes():
    return render_notes(CACHE_DIRECTORY / "notes")


def generate_tiny_files(file_count):
    """Return a directory of ``file_count`` distinct 50 ms WAV files, each a noisy decaying tone."""
    directory = CACHE_DIRECTORY / f"tiny-{file_count}"
    if directory.exists():
        return directory
    times = np.arange(_TINY_FILE_LENGTH) / _TINY_FILE_RATE
    for index in range(file_count):
        rng = np.random.default_rng(index)
        tone = np.sin(rng.uniform(500, 20_000) * times)
        noise = rng.random() * rng.standard_normal(len(times))
        envelope = np.exp(-rng.uniform(0, 100) * times)
        path = directory / f"pack {index // _TINY_FILES_PER_DIRECTORY}" / f"blip {index}.wav"
        _write_wav(path, 0.2 * (tone + noise) * envelope, _TINY_FILE_RATE)
    return directory


def generate_unseen_library(file_count):
    """Return a directory of samples, effects and speech to which nothing was tuned.

    It has about 100 subdirectories. Up to a ``file_count`` of 10,000, the files are Debian's
    originals. A larger library has half-second excerpts of those, at random offsets and speeds.
    """
    directory = get_unseen_directory(file_count)
    if directory.exists():
        return directory
    if file_count > _MAX_ORIGINAL_COUNT:
        _write_excerpts(directory, file_count)
    else:
        _link_originals(directory, file_count)
    return directory


def _link_originals(directory, file_count):
    sources = []
    for package in _UNSEEN_PACKAGES:
        package_directory = CACHE_DIRECTORY / package
        download_debian_files(package, _UNSEEN_PATTERNS, package_directory)
        sources += sorted(package_directory.iterdir())
    for source in np.random.default_rng(0).permutation(sources)[:file_count]:
        link = directory / f"{source.parent.name} {source.name[0].lower()}" / source.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(source)


def _write_excerpts(directory, file_count):
    rng = np.random.default_rng(0)
    originals = generate_unseen_library(_MAX_ORIGINAL_COUNT).glob("*/*")
    sources = sorted(path for path in originals if path.stat().st_size < _MAX_EXCERPT_SOURCE_BYTES)
    for source_index, source in enumerate(sources):
        samples = np.zeros(1)
        with suppress(sonomap.SonomapError):  # an undecodable file gives silent excerpts
            samples = load_clip(Clip(str(source)), _EXCERPT_RATE).samples.mean(axis=0)
        loud_indices = np.flatnonzero(abs(samples) >= 0.3 * abs(samples).max())
        excerpt_count = len(range(source_index, file_count, len(sources)))
        for excerpt_index in range(excerpt_count):
            start = rng.choice(loud_indices) - _EXCERPT_PREROLL_LENGTH
            speed = rng.uniform(0.6, 1.5)
            positions = start + np.arange(_EXCERPT_LENGTH) * speed
            excerpt = np.interp(positions, np.arange(len(samples)), samples, left=0, right=0)
            path = directory / source.parent.name / f"{source.name} {excerpt_index}.wav"
            _write_wav(path, excerpt, _EXCERPT_RATE)


def _write_wav(path, samples, sample_rate):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_wav(AudioBlock(samples[np.newaxis], sample_rate)))


def prepare_collection(name):
    """Return the directory of a labeled collection, which has a subdirectory for each class."""
    generators = {"loops": generate_loops, "notes": generate_notes}
    return generators[name]() if name in generators else get_supplied_path(name)


def read_label_column(directory, dataset, column):
    """Return the value in ``column`` of the directory's labels.csv for each item of ``dataset``."""
    with (directory / "labels.csv").open(encoding="utf-8") as file:
        values = {row["file"]: row[column] for row in csv.DictReader(file)}
    return np.array([values[item] for item in dataset.ids])
