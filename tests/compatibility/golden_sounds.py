"""The inputs of the golden feature vectors, and the extractions that are run on them."""

import hashlib
import tarfile
from pathlib import Path

import numpy as np

import sonomap
from tests.compatibility.installation import install_fixture
from tests.compatibility.signals import synthesize_signal, write_pcm_wav

GOLDEN_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "features"

# Signal kind, duration in seconds, sample rate, channel count and bit depth.
_SOUND_PARAMETERS = [
    ("noise", 0.02, 44_100, 1, 16),  # shorter than one analysis frame
    ("kick", 0.4, 44_100, 1, 16),
    ("noise", 0.3, 96_000, 2, 24),
    ("tone", 1.5, 48_000, 2, 24),
    ("tone", 0.8, 8_000, 1, 16),
    ("chirp", 1.0, 22_050, 1, 16),
    ("chirp", 0.7, 32_000, 6, 16),
    ("loop", 8.0, 44_100, 2, 16),
    ("loop", 80.0, 16_000, 1, 16),  # three chunks: two would tie as the highlight
]
_SLICED_SOUNDS = ["03-tone.wav", "07-loop.wav"]

FIXED_FEATURE_SETS = ["timbre", "dupont", "sturm", "sturm-mean", "echonest"]
PRETRAINED_MODELS = ["wav2vec2", "whisper"]
SLICE_OPTIONS = {
    "slices": {"slice": 2},
    "overlapping-slices": {"slice": 1.5, "hop": 1},
    "onset-slices": {"slice": "onsets"},
}
CASE_NAMES = [*FIXED_FEATURE_SETS, "sparse", *PRETRAINED_MODELS, *SLICE_OPTIONS]


def write_golden_sounds(output_directory: Path) -> None:
    for index, (kind, duration, rate, channel_count, bit_depth) in enumerate(_SOUND_PARAMETERS):
        channels = [
            synthesize_signal(kind, duration, rate, seed=10 * index + channel) / (1 + channel)
            for channel in range(channel_count)
        ]
        path = output_directory / f"{index:02}-{kind}.wav"
        write_pcm_wav(path, np.column_stack(channels), rate, bit_depth)


def compute_sound_digests(sound_directory: Path) -> list[str]:
    paths = sorted(sound_directory.iterdir())
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]


def extract_models(output_directory: Path) -> None:
    with tarfile.open(GOLDEN_DIRECTORY / "models.tar.xz") as archive:
        archive.extractall(output_directory, filter="data")


def extract_case(case_name: str, sound_directory: Path, scratch_directory: Path):
    """Return the ``Dataset`` of one of ``CASE_NAMES``."""
    if case_name in SLICE_OPTIONS:
        paths = [sound_directory / name for name in _SLICED_SOUNDS]
        return sonomap.extract(paths, jobs=1, **SLICE_OPTIONS[case_name])
    if case_name in PRETRAINED_MODELS:
        extract_models(scratch_directory)
        features = f"hf:{scratch_directory / case_name}"
        return sonomap.extract(sound_directory, features=features, jobs=1)
    if case_name == "sparse":
        return _extract_with_stored_dictionary(sound_directory, scratch_directory)
    return sonomap.extract(sound_directory, features=case_name, jobs=1)


def _extract_with_stored_dictionary(sound_directory, scratch_directory):
    """Replace the sounds of the ``sparse`` fixture, whose dictionary is not learned again."""
    installation = install_fixture("sparse", scratch_directory)
    source_directory = installation.root / "data" / "samples"
    for path in list(source_directory.rglob("*.wav")):
        path.unlink()
    for path in sound_directory.iterdir():
        path.copy_into(source_directory)
    project = sonomap.Project(installation.project_directory)
    return project.update(jobs=1).map().dataset
