"""The accuracy of each feature set and descriptor, on sounds with ground-truth labels."""

import json
import statistics

import numpy as np

import sonomap
from benchmarks.data.downloads import get_supplied_path
from benchmarks.data.matrices import load_features
from benchmarks.data.sounds import generate_loops, generate_notes, read_label_column
from benchmarks.parts import run_parts
from benchmarks.reporting import format_percentages, print_header, print_row, print_target
from sonomap.metrics import knn_error

_SEED_COUNT = 5
_MAX_ERROR_RATIOS = frozendict({"esc10": 0.5, "drums": 0.5, "gtzan-100": 0.8})
_A4_MIDI_NOTE = 69
_A4_HERTZ = 440


def compute_knn_errors(collection, feature_set):
    """Return the 5-NN error in percent, with groups held out: in feature space, and on the map."""
    matrix, labels, groups = load_features(collection, feature_set)
    layouts = (sonomap.TSNE(random_state=seed).fit_transform(matrix) for seed in range(_SEED_COUNT))
    map_error = statistics.mean(knn_error(layout, labels, groups=groups) for layout in layouts)
    return 100 * knn_error(matrix, labels, groups=groups), 100 * map_error


def compare_timbre_with_dupont():
    print_header("5-NN error on the map, %", "", "dupont", "timbre")
    for collection in ("esc10", "drums", "gtzan-100", "loops", "notes"):
        _, dupont_error = compute_knn_errors(collection, "dupont")
        _, timbre_error = compute_knn_errors(collection, "timbre")
        print_row(collection, dupont_error, timbre_error)
        if max_ratio := _MAX_ERROR_RATIOS.get(collection):
            print_target("error relative to dupont", timbre_error / dupont_error, at_most=max_ratio)


def print_error_table(feature_sets):
    print_header("5-NN error, %", "", "GTZAN-100", "on its map", "ESC-10", "on its map")
    for feature_set in feature_sets:
        gtzan_errors = compute_knn_errors("gtzan-100", feature_set)
        esc10_errors = compute_knn_errors("esc10", feature_set)
        print_row(feature_set.removeprefix("hf:"), *gtzan_errors, *esc10_errors)


def compare_feature_sets():
    print_error_table(["timbre", "dupont", "sturm", "sturm-mean", "echonest", "sparse"])


def compare_pretrained_models():
    print_error_table(["hf:openai/whisper-tiny", "hf:facebook/wav2vec2-base-960h"])


def print_numeric_accuracy(name, log2_errors, tolerance):
    """``log2_errors`` and ``tolerance`` are in octaves. An item without an estimate has NaN."""
    errors = log2_errors[np.isfinite(log2_errors)]
    coverage = len(errors) / len(log2_errors)
    accuracy = (np.abs(errors) < tolerance).mean()
    accuracy_modulo_octave = (np.abs(errors - errors.round()) < tolerance).mean()
    print_row(name, *format_percentages(coverage, accuracy, accuracy_modulo_octave))


def print_categorical_accuracy(name, predicted, expected):
    """An item without an estimate has an empty string in ``predicted``."""
    is_predicted = predicted != ""
    accuracy = (predicted == expected)[is_predicted].mean()
    print_row(name, *format_percentages(is_predicted.mean(), accuracy), "")


def score_descriptors():
    print_header("Descriptors", "", "coverage", "accuracy", "accuracy modulo octaves")
    loop_directory = generate_loops()
    note_directory = generate_notes()
    loops = sonomap.extract(loop_directory)
    notes = sonomap.extract(note_directory)

    tempos = read_label_column(loop_directory, loops, "tempo").astype(float)
    tempo_errors = np.log2(loops.metadata["tempo"] / tempos)
    print_numeric_accuracy("tempo of loops, within 2%", tempo_errors, np.log2(1.02))

    midi_notes = read_label_column(note_directory, notes, "note").astype(float)
    pitch_errors = np.log2(notes.metadata["pitch"] / _A4_HERTZ) - (midi_notes - _A4_MIDI_NOTE) / 12
    print_numeric_accuracy("pitch of notes, to the semitone", pitch_errors, 1 / 24)

    keys = read_label_column(loop_directory, loops, "key")
    is_pitched = keys != ""
    predicted_keys = loops.metadata["key"][is_pitched]
    print_categorical_accuracy("key of pitched loops", predicted_keys, keys[is_pitched])

    drums = sonomap.extract(get_supplied_path("drums"))
    print_categorical_accuracy("kind of loops", loops.metadata["kind"], "loop")
    print_categorical_accuracy("kind of drum hits", drums.metadata["kind"], "one-shot")


def score_format_invariance():
    """Compare the distances to a sound's copies in other formats with those to unrelated sounds."""
    directory = get_supplied_path("awkward")
    expected = json.loads((directory / "expected.json").read_text())
    copy_ids = {f"awkward/{name}" for name, entry in expected.items() if entry.get("same_as")}
    dataset = sonomap.extract([directory, get_supplied_path("esc10")])
    features = dataset.standardized()
    reference = features[dataset.ids.index("awkward/reference.wav")]
    distances = np.linalg.norm(features - reference, axis=1)
    is_copy = [item in copy_ids for item in dataset.ids]
    is_unrelated = [item.startswith(("esc10/", "awkward/unrelated/")) for item in dataset.ids]
    copy_distances = distances[is_copy]
    min_distance = distances[is_unrelated].min()
    print(f"\nfarthest copy {copy_distances.max():.2f}, nearest other sound {min_distance:.2f}")
    nearer_fraction = (copy_distances < min_distance).mean()
    print_target("fraction of copies that are nearer", nearer_fraction, at_least=0.95)


if __name__ == "__main__":
    run_parts(
        timbre=compare_timbre_with_dupont,
        every_set=compare_feature_sets,
        descriptors=score_descriptors,
        awkward=score_format_invariance,
        pretrained=compare_pretrained_models,
    )
