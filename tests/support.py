"""Signals, files and processes that several tests use."""

import io
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import soundfile

import sonomap
from sonomap.audio.chunks import AudioChunk, ChunkBatch
from sonomap.audio.features import get_feature_set

SAMPLE_RATE = 44_100


def generate_times(seconds, rate=SAMPLE_RATE):
    return np.arange(round(seconds * rate)) / rate


def generate_tone(frequency, seconds=1.0, rate=SAMPLE_RATE):
    return 0.3 * np.sin(2 * np.pi * frequency * generate_times(seconds, rate))


def generate_noise(seconds=1.0, seed=0, rate=SAMPLE_RATE):
    return 0.1 * np.random.default_rng(seed).standard_normal(round(seconds * rate))


def generate_clicks(per_second, seconds):
    """Return bursts of noise, the first at time 0."""
    return 3 * generate_noise(seconds) * np.exp(-60 * (generate_times(seconds) % (1 / per_second)))


def generate_chord(numbers, seconds=1.0):
    """Return the sum of MIDI notes, each with three harmonics."""
    pitches = [440 * 2 ** ((number - 69) / 12) for number in numbers]
    return sum(
        generate_tone(n * frequency, seconds) / n**2 for frequency in pitches for n in (1, 2, 3)
    ) / len(pitches)


def write_audio(path, samples, rate=SAMPLE_RATE, subtype=None, **tags):
    buffer = io.BytesIO()
    channels = 1 if samples.ndim == 1 else samples.shape[1]
    with soundfile.SoundFile(buffer, "w", rate, channels, subtype, format=path.suffix[1:]) as file:
        for tag, value in tags.items():
            setattr(file, tag, value)
        file.write(samples)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(buffer.getvalue())
    return path


def compute_features(features, samples, rate=SAMPLE_RATE):
    """Return a feature set's values by column, computed in this process."""
    feature_set = get_feature_set(features)
    batch = ChunkBatch([AudioChunk(samples.astype(np.float32), rate)])
    vector = feature_set.combine_summaries(list(feature_set.summarize_batch(batch)))
    return dict(zip(feature_set.columns, vector, strict=True))


def generate_blobs(count, columns=10, classes=4, spread=6.0, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    centers = spread * rng.standard_normal((classes, columns))
    return (centers[labels] + rng.standard_normal((count, columns))).astype(np.float32), labels


def run_python(*arguments, check=True, **options):
    result = subprocess.run(
        [sys.executable, *map(os.fspath, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        **options,
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def run_command(*arguments, **options):
    """Run the command ``sonomap``."""
    return run_python("-m", "sonomap", *map(str, arguments), **options)


def start_command(*arguments, **options):
    command = [sys.executable, "-m", "sonomap", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def run_expecting_error(*arguments, **options):
    """Run a command that must fail without a traceback, and return its last line."""
    result = run_command(*arguments, check=False, **options)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr, result.stderr
    return result.stderr.splitlines()[-1]


def count_analyzed_items(project):
    with suppress(sonomap.SonomapError):
        return sonomap.Project(project).status()["items"]


def write_many_files(directory, count, seconds=2.0):
    """Write hard links to 12 recordings: quick to create, and slow to analyze."""
    originals = [
        write_audio(
            directory / f"{n}.flac",
            generate_noise(seconds, n) + generate_tone(100 + 90 * n, seconds),
        )
        for n in range(12)
    ]
    for number in range(len(originals), count):
        os.link(originals[number % len(originals)], directory / f"{number}.flac")
    return directory


def get_positions(project, name=None):
    snapshot = project.map(name)
    return dict(zip(snapshot.ids, map(tuple, snapshot.xy.tolist()), strict=True))


def get_labels(project, column="label"):
    table = project.table()
    return {item: label for item, label in zip(table["item"], table[column], strict=True) if label}
