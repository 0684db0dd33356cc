"""The speed and quality of parametric t-SNE and of layer maps."""

import numpy as np

import sonomap
from benchmarks.data.matrices import load_pixels, load_slice_features
from benchmarks.data.projects import clear_project_directory
from benchmarks.parts import run_parts
from benchmarks.reporting import print_target
from benchmarks.timing import measure_command, measure_seconds, time_call
from sonomap.dataset import encode_classes
from sonomap.metrics import trustworthiness
from sonomap.metrics.classes import find_misclassified

_TRAIN_ROW_COUNT = 60_000


def benchmark_parametric_tsne():
    pixels, labels = load_pixels("mnist")
    train_pixels, test_pixels = np.split(pixels, [_TRAIN_ROW_COUNT])
    train_indices, test_indices = np.split(np.arange(len(pixels)), [_TRAIN_ROW_COUNT])
    training_seconds, model = time_call(sonomap.ParametricTSNE(random_state=0).fit, train_pixels)
    test_layout = model.transform(test_pixels)
    layout = np.vstack([model.embedding_, test_layout])
    classes = encode_classes(labels)
    error = find_misclassified(layout, classes, train_indices, test_indices, 1).mean()
    test_trustworthiness = trustworthiness(test_pixels, test_layout, n_neighbors=12)
    print(
        f"\nparametric t-SNE on MNIST: KL {model.kl_divergence_:.3f}, "
        f"test trustworthiness {test_trustworthiness:.3f}"
    )
    print_target("1-NN test error", error, at_most=0.05)
    print_target("seconds to train", training_seconds, at_most=300)
    repeated_pixels = np.resize(pixels, (100_000, pixels.shape[1]))
    transform_seconds = measure_seconds(model.transform, repeated_pixels)
    print_target("seconds to transform 100,000 rows", transform_seconds, at_most=2)


def benchmark_layers():
    matrix, labels = load_slice_features(5000)
    directory = clear_project_directory("layers")
    sonomap.build({"features": list(matrix), "label": labels.tolist()}, directory)
    for option in ("--supervised", "--unsupervised"):
        seconds = measure_command("layers", directory, option).seconds
        print_target(f"seconds for `layers {option}` on 5,000 items", seconds, at_most=30)


if __name__ == "__main__":
    run_parts(parametric=benchmark_parametric_tsne, layers=benchmark_layers)
