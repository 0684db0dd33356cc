import json
import os

import numpy as np
import pytest

import sonomap
from sonomap.errors import InputError
from sonomap.metrics import knn_error
from tests.support import (
    SAMPLE_RATE,
    generate_chord,
    generate_clicks,
    generate_tone,
    run_python,
    write_audio,
)

SAMPLES = 0.5 * generate_chord([57]) + 0.2 * generate_clicks(4, 1)


def write_variants(directory):
    """Write ``SAMPLES`` at several levels, in several layouts and containers."""
    silence = np.zeros_like(SAMPLES)
    non_finite = SAMPLES.copy()
    non_finite[[100, 9000]] = np.nan, np.inf
    upsampled = np.fft.irfft(np.fft.rfft(SAMPLES), 96_000) * 2
    surround = np.column_stack([silence, silence, SAMPLES, silence, silence, silence])
    wav = write_audio(directory / "plain.wav", SAMPLES).read_bytes()
    ogg = write_audio(directory / "lossy.ogg", SAMPLES).read_bytes()
    write_audio(directory / "quiet.wav", SAMPLES / 1000, SAMPLE_RATE, "FLOAT")
    write_audio(directory / "offset.aiff", SAMPLES + 0.3)
    write_audio(directory / "anti-phase.flac", np.column_stack([SAMPLES, -SAMPLES]))
    write_audio(directory / "one of six.wav", surround)
    write_audio(directory / "96k.wav", upsampled, 96_000, "PCM_24")
    write_audio(directory / "non-finite.wav", non_finite, SAMPLE_RATE, "FLOAT")
    (directory / "MISNAMED.MP3").write_bytes(wav)
    (directory / "no suffix").write_bytes(wav)
    (directory / "embedded ogg.wav").write_bytes(wav[:20] + b"Og" + wav[22:44] + ogg)
    audio_offset = ogg.index(b"OggS", ogg.index(b"\x05vorbis"))
    duplicate_page = ogg[:5] + b"\0" + ogg[6:58]
    (directory / "duplicate headers.ogg").write_bytes(
        ogg[:audio_offset] + duplicate_page + ogg[audio_offset:]
    )


def test_variants_of_a_sound_are_its_nearest_neighbors(library_copy):
    write_variants(library_copy / "variants")
    dataset = sonomap.extract(library_copy)
    vectors = dataset.standardized()
    is_variant = dataset.metadata["folder"] == "variants"
    distances = np.linalg.norm(vectors - vectors[dataset.ids.index("variants/plain.wav")], axis=1)
    assert is_variant.sum() == len(os.listdir(library_copy / "variants"))
    assert distances[is_variant].max() < distances[~is_variant].min() / 2


@pytest.fixture(scope="module")
def mixed_directory(tmp_path_factory):
    """Return a directory with one valid file, five invalid ones, and entries to ignore."""
    directory = tmp_path_factory.mktemp("mixed")
    write_audio(directory / "...And an album" / "good.wav", SAMPLES)
    write_audio(directory / "silent.wav", np.full(SAMPLE_RATE, 0.25))
    write_audio(directory / "not finite.wav", SAMPLES * np.nan, SAMPLE_RATE, "FLOAT")
    (directory / "empty.wav").touch()
    (directory / "unreadable.mp3").write_text("<html>")
    (directory / "broken link.wav").symlink_to("missing.wav")
    (directory / "._good.wav").write_text("x")
    (directory / "good.wav.asd").write_text("x")
    (directory / "loop").symlink_to(".")
    os.mkfifo(directory / "pipe.wav")
    return directory


@pytest.fixture(scope="module")
def mixed_dataset(mixed_directory):
    return sonomap.extract(mixed_directory)


def test_only_valid_files_become_items(mixed_dataset):
    assert mixed_dataset.ids == ["...And an album/good.wav"]


def test_invalid_files_are_listed_with_their_cause(mixed_dataset):
    assert [(item, reason.partition(":")[0]) for item, reason in mixed_dataset.skipped] == [
        ("broken link.wav", "broken link"),
        ("empty.wav", "empty"),
        ("not finite.wav", "not finite"),
        ("silent.wav", "silent"),
        ("unreadable.mp3", "unreadable"),
    ]


def test_source_without_a_valid_file_is_an_error(mixed_directory):
    with pytest.raises(InputError, match="None of the 5 audio files"):
        sonomap.extract(mixed_directory, exclude=["*album"])


@pytest.mark.parametrize("exclude", ["*.bak", ["*.bak"], ("*.bak", "*.tmp")])
def test_exclude_takes_one_pattern_or_several(tmp_path, exclude):
    write_audio(tmp_path / "tone.wav", generate_tone(440)).copy(tmp_path / "tone.bak")
    assert sonomap.extract(tmp_path, exclude=exclude).ids == ["tone.wav"]


def test_script_needs_no_main_guard(library, tmp_path):
    script_path = tmp_path / "script.py"
    script_path.write_text(f"import sonomap\nprint(len(sonomap.extract({str(library)!r})))\n")
    assert run_python(script_path).stdout == "96\n"


def test_every_awkward_file_has_its_expected_outcome(awkward_library):
    dataset = sonomap.extract(awkward_library)
    durations = dict(zip(dataset.ids, dataset.metadata["seconds"], strict=True))
    reasons = dict(dataset.skipped)
    for name, expected in json.loads((awkward_library / "expected.json").read_text()).items():
        if "seconds" in expected:
            assert durations.get(name) == pytest.approx(expected["seconds"], abs=0.06), name
        else:
            assert name not in durations
        assert reasons.get(name, "").partition(":")[0] == expected.get("cause", ""), name


def test_real_sound_effects_cluster_by_class(reference_directory):
    dataset = sonomap.extract(reference_directory / "data" / "esc10")
    embedding = sonomap.TSNE(random_state=0).fit_transform(dataset.standardized())
    folds = [item.partition("/")[2][0] for item in dataset.ids]
    assert knn_error(embedding, dataset.metadata["folder"], groups=folds) < 0.1
