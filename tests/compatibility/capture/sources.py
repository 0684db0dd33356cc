"""Write the synthetic sounds and tables that the captured projects are built from."""

import csv
from pathlib import Path

import numpy as np
import soundfile

from tests.compatibility.signals import synthesize_signal, write_pcm_wav

SAMPLE_RATE = 8_000
SOUND_KINDS = ["kick", "noise", "tone"]
SPECIES = ["ash", "birch", "cedar"]


def write_sound(path: Path, kind: str, seed: int, duration: float = 0.2) -> None:
    write_pcm_wav(path, synthesize_signal(kind, duration, SAMPLE_RATE, seed), SAMPLE_RATE)


def write_library(output_directory: Path, sounds_per_kind: int) -> None:
    """Write ``<kind>/<kind>-<index>.wav`` for each of ``SOUND_KINDS``."""
    for kind_index, kind in enumerate(SOUND_KINDS):
        for index in range(sounds_per_kind):
            path = output_directory / kind / f"{kind}-{index}.wav"
            write_sound(path, kind, seed=100 * kind_index + index)


def write_tagged_flac(path: Path, seed: int, tags: dict[str, str]) -> None:
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, channels=1) as file:
        for name, value in tags.items():
            setattr(file, name, value)
        file.write(synthesize_signal("tone", 0.3, SAMPLE_RATE, seed))


def generate_measurements(row_count: int, seed: int) -> np.ndarray:
    """Return (row_count, 5) values on unequal scales. Row i belongs to class i % 3."""
    rng = np.random.RandomState(seed)
    centers = 4 * rng.standard_normal((len(SPECIES), 5))
    values = centers[np.arange(row_count) % len(SPECIES)] + rng.standard_normal((row_count, 5))
    return np.round(values * [1, 10, 0.1, 100, 1] + 20, 4)


def write_csv(path: Path, rows: list[list], delimiter: str = ",") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
