"""The speed of the quality metrics, and the accuracy and speed of label propagation."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
from sklearn import datasets, manifold

import sonomap
from benchmarks.data.downloads import download_samples
from benchmarks.data.matrices import load_components, load_features, load_slice_features
from benchmarks.parts import run_parts
from benchmarks.paths import ARRAY_DIRECTORY
from benchmarks.reporting import format_percentages, print_header, print_row, print_target
from benchmarks.timing import measure_median_time, measure_median_times, measure_process, time_call
from sonomap.dataset import encode_classes
from sonomap.labels.propagate import Propagator
from sonomap.metrics import knn_error, trustworthiness
from sonomap.metrics.classes import draw_label_splits
from sonomap.neighbors.search import find_nearest_neighbors

COLLECTIONS = ("esc10", "drums", "loops")
DRAW_COUNT = 10
NEIGHBOR_COUNT = 32
SUGGESTION_COUNT = 5
OPEN_SET_COLLECTIONS = ("drums", "esc10", "digits", "samples", "gtzan-100")
OPEN_SET_DRAWS_PER_CLASS = 30
CONFIDENCE_BIN_EDGES = (0, 0.5, 0.7, 0.8, 0.9, 1)
OUTCOME_COLUMNS = ("precision", "confidence", "recall", "coverage")


def benchmark_trustworthiness():
    matrix, _ = load_components("fashion")
    layout = sonomap.TSNE(random_state=0).fit_transform(matrix)
    input_path = ARRAY_DIRECTORY / "scored.npz"
    np.savez(input_path, matrix, layout)
    trustworthiness(matrix[:500], layout[:500])  # loads the kernels
    scorers = {"sonomap": trustworthiness, "scikit-learn": manifold.trustworthiness}
    seconds = measure_median_times(
        {
            name: partial(score, matrix[:10_000], layout[:10_000], n_neighbors=10)
            for name, score in scorers.items()
        }
    )
    print(f"\ntrustworthiness of 10,000 points, seconds: {seconds}")
    speedup = seconds["scikit-learn"] / seconds["sonomap"]
    print_target("speedup over scikit-learn", speedup, at_least=10)
    code = (
        f"import numpy, sonomap; arrays = numpy.load({str(input_path)!r}).values(); "
        "sonomap.metrics.trustworthiness(*arrays, n_neighbors=10)"
    )
    process_seconds, megabytes = measure_process("-c", code)
    description = f"megabytes for the exact score of 70,000 points, in {process_seconds:.1f} s"
    print_target(description, megabytes, at_most=1000)


@cache
def load_collection(name):
    """Return the features and the labels."""
    if name == "digits":
        features, labels = datasets.load_digits(return_X_y=True)
        return features.astype(np.float32), labels
    if name == "samples":
        dataset = sonomap.extract(download_samples(), descriptors=False)
        prefixes = np.array([item.partition("_")[0] for item in dataset.ids])
        _, inverse_indices, counts = np.unique(prefixes, return_inverse=True, return_counts=True)
        is_included = counts[inverse_indices] >= 8  # Five labels must leave items to predict.
        return dataset.standardized()[is_included], prefixes[is_included]
    return load_features(name, "timbre")[:2]


def create_propagator(features):
    return Propagator(features, find_nearest_neighbors(features, NEIGHBOR_COUNT))


def prepare_propagation(name):
    """Return a collection's propagator, and the true class code of each item."""
    features, labels = load_collection(name)
    return create_propagator(features), encode_classes(labels)


def mask_classes(classes, labeled_indices):
    """Return a copy of ``classes`` that is -1, for unlabeled, outside ``labeled_indices``."""
    masked_classes = np.full_like(classes, -1)
    masked_classes[labeled_indices] = classes[labeled_indices]
    return masked_classes


def score_propagation():
    """Predict from 10% of the labels. A blank counts as an error."""
    print_header(
        "10% labelled",
        "",
        "error of 5-NN on dupont",
        "error of propagation",
        "blank",
        "mean confidence",
        "precision",
        "estimated accuracy",
    )
    for name in COLLECTIONS:
        propagator, classes = prepare_propagation(name)
        splits = draw_label_splits(classes, 0.1, DRAW_COUNT, np.random.default_rng(0))
        scores = []
        for labeled_indices, test_indices in splits:
            prediction = propagator.predict(mask_classes(classes, labeled_indices))
            is_correct = (prediction.codes == classes)[test_indices]
            is_blank = prediction.codes[test_indices] < 0
            error = 1 - is_correct.mean()
            confidence = prediction.confidence[test_indices][~is_blank].mean()
            precision = is_correct[~is_blank].mean()
            scores.append([error, is_blank.mean(), confidence, precision, prediction.accuracy])
        mean_error, *other_means = np.mean(scores, axis=0)
        baseline_error = knn_error(*load_features(name, "dupont")[:2], labelled=0.1)
        print_row(name, *format_percentages(baseline_error, mean_error, *other_means))
        print_target("error relative to 5-NN on dupont", mean_error / baseline_error, at_most=0.5)


def score_unknown_classes():
    """Leave each class in turn unlabeled. Label 10% of each other class, or at least 3 items."""
    print_header("Left blank", "", "in the unlabelled class", "in the other classes")
    for name in COLLECTIONS:
        propagator, classes = prepare_propagation(name)
        rng = np.random.default_rng(0)
        codes = np.unique(classes)
        blank_fractions = []
        for unknown_code in codes:
            members = [np.flatnonzero(classes == code) for code in codes if code != unknown_code]
            draws = [rng.permutation(rows)[: max(3, len(rows) // 10)] for rows in members]
            is_blank = propagator.predict(mask_classes(classes, np.concatenate(draws))).codes < 0
            is_unknown = classes == unknown_code
            blank_fractions.append([is_blank[is_unknown].mean(), is_blank[~is_unknown].mean()])
        print_row(name, *format_percentages(*np.mean(blank_fractions, axis=0)))


@dataclass(frozen=True)
class Outcome:
    """The predictions of one draw of labels, without the labeled and the blank items."""

    is_correct: np.ndarray
    confidence: np.ndarray
    recall: float
    coverage: float


def simulate_draws(propagator, classes, class_count, label_count):
    """Label ``label_count`` items of ``class_count`` classes. Draw i includes class i mod C."""
    rng = np.random.default_rng(2)
    codes = np.unique(classes)
    outcomes = []
    for first_code in np.tile(codes, OPEN_SET_DRAWS_PER_CLASS):
        other_codes = rng.permutation(codes[codes != first_code])[: class_count - 1]
        labeled_codes = [first_code, *other_codes]
        members = [np.flatnonzero(classes == code) for code in labeled_codes]
        draws = [rng.choice(rows, label_count, replace=False) for rows in members]
        labeled_indices = np.concatenate(draws)
        prediction = propagator.predict(mask_classes(classes, labeled_indices), 0)
        predicted_codes = np.delete(prediction.codes, labeled_indices)
        true_codes = np.delete(classes, labeled_indices)
        is_predicted = predicted_codes >= 0
        is_correct = (predicted_codes == true_codes)[is_predicted]
        confidence = np.delete(prediction.confidence, labeled_indices)[is_predicted]
        recall = is_correct.sum() / np.isin(true_codes, labeled_codes).sum()
        outcomes.append(Outcome(is_correct, confidence, recall, is_predicted.mean()))
    return outcomes


def pool_outcomes(outcomes):
    """Pool the predictions, so that a draw with many false ones weighs accordingly."""
    return Outcome(
        np.concatenate([outcome.is_correct for outcome in outcomes]),
        np.concatenate([outcome.confidence for outcome in outcomes]),
        np.mean([outcome.recall for outcome in outcomes]),
        np.mean([outcome.coverage for outcome in outcomes]),
    )


def print_outcome(outcome, *titles):
    scores = outcome.is_correct.mean(), outcome.confidence.mean(), outcome.recall, outcome.coverage
    print_row(*titles, *format_percentages(*scores))


def print_calibration(title, outcome):
    print_header(title, "bin", "predictions", "confidence", "precision")
    for low, high in pairwise(CONFIDENCE_BIN_EDGES):
        in_bin = (outcome.confidence >= low) & (outcome.confidence < high)
        if in_bin.any():
            means = outcome.confidence[in_bin].mean(), outcome.is_correct[in_bin].mean()
            print_row(f"{low} to {high}", in_bin.sum(), *format_percentages(*means))


def score_one_class():
    """Label five items of one class, for each class in turn."""
    for name in OPEN_SET_COLLECTIONS:
        print_header(f"Five labels: {name}", "class", *OUTCOME_COLUMNS)
        propagator, classes = prepare_propagation(name)
        _, labels = load_collection(name)
        _, unique_indices = np.unique(classes, return_index=True)
        class_names = labels[unique_indices]
        outcomes = simulate_draws(propagator, classes, class_count=1, label_count=5)
        for code, class_name in enumerate(class_names):
            print_outcome(pool_outcomes(outcomes[code :: len(class_names)]), class_name)
        pooled_outcome = pool_outcomes(outcomes)
        print_outcome(pooled_outcome, "all")
        if name == "drums":
            print_target("precision", pooled_outcome.is_correct.mean(), at_least=0.8)
            print_target("recall", pooled_outcome.recall, at_least=1 / 3)


def score_few_classes():
    """Label one, two, three or all classes, and print the calibration over those draws."""
    label_counts = (1, 3, 5)
    for name in OPEN_SET_COLLECTIONS:
        print_header(name, "classes", "labels each", *OUTCOME_COLUMNS)
        propagator, classes = prepare_propagation(name)
        outcomes = []
        for class_count in (1, 2, 3, classes.max() + 1):
            for label_count in label_counts:
                draws = simulate_draws(propagator, classes, class_count, label_count)
                outcomes.append(pool_outcomes(draws))
                print_outcome(outcomes[-1], class_count, label_count)
        open_set_outcome = pool_outcomes(outcomes[: -len(label_counts)])
        closed_set_outcome = pool_outcomes(outcomes[-len(label_counts) :])
        print_calibration(f"Calibration: {name}, 1 to 3 classes", open_set_outcome)
        print_calibration(f"Calibration: {name}, all classes", closed_set_outcome)


def score_two_classes():
    """Label both classes of a two-class collection, which can be mistaken for two of many."""
    print_header("Two classes, five labels each", "", *OUTCOME_COLUMNS)
    for name in OPEN_SET_COLLECTIONS[:3]:
        features, labels = load_collection(name)
        codes = encode_classes(labels)
        outcomes = []
        for code in np.unique(codes):
            is_included = np.isin(codes, [code, (code + 1) % (codes.max() + 1)])
            propagator = create_propagator(features[is_included])
            outcomes += simulate_draws(propagator, codes[is_included], class_count=2, label_count=5)
        print_outcome(pool_outcomes(outcomes), name)


def simulate_labeling(propagator, classes, label_counts, seed, use_suggestions):
    """Return the accuracy at each of ``label_counts``, starting from one label in each class."""
    order = np.random.default_rng(seed).permutation(len(classes))
    _, unique_indices = np.unique(classes[order], return_index=True)
    labeled_indices = list(order[unique_indices])
    accuracies = []
    for _ in label_counts:
        prediction = propagator.predict(mask_classes(classes, labeled_indices), SUGGESTION_COUNT)
        accuracies.append(np.delete(prediction.codes == classes, labeled_indices).mean())
        if use_suggestions:
            labeled_indices.extend(prediction.suggestions)
        else:
            labeled_indices.extend(order[~np.isin(order, labeled_indices)][:SUGGESTION_COUNT])
        assert len(labeled_indices) == label_counts[0] + SUGGESTION_COUNT * len(accuracies)
    return accuracies


def compute_learning_curve(propagator, classes, label_counts, *, use_suggestions):
    """Return the running maximum of the mean accuracy over the draws."""
    accuracies = [
        simulate_labeling(propagator, classes, label_counts, seed, use_suggestions)
        for seed in range(DRAW_COUNT)
    ]
    return np.maximum.accumulate(np.mean(accuracies, axis=0))


def score_suggestions():
    """Count the suggested labels that match the accuracy of 15% random labels, or of 150."""
    print_header("Labels needed", "", "accuracy", "at random", "as suggested")
    for name in COLLECTIONS:
        propagator, classes = prepare_propagation(name)
        max_label_count = min(150, round(0.15 * len(classes)))
        label_counts = range(len(np.unique(classes)), max_label_count + 1, SUGGESTION_COUNT)
        compute_curve = partial(compute_learning_curve, propagator, classes, label_counts)
        target_accuracy = compute_curve(use_suggestions=False)[-1]
        curve = compute_curve(use_suggestions=True)
        random_count = label_counts[-1]
        suggested_count = float(np.interp(target_accuracy, curve, label_counts, right=np.inf))
        print_row(name, f"{target_accuracy:.1%}", random_count, suggested_count)
        print_target("fraction of the labels needed", suggested_count / random_count, at_most=2 / 3)


def benchmark_update():
    features, labels = load_slice_features(100_000)
    classes = encode_classes(labels)
    neighbors = find_nearest_neighbors(features, NEIGHBOR_COUNT)
    seconds, propagator = time_call(Propagator, features, neighbors)
    print(f"\npreparing 100,000 items, once: {seconds:.2f} s")

    def update_predictions(label_count):
        propagator.predict(mask_classes(classes, np.arange(label_count)))

    for label_count in (50, 1000, 10_000):
        seconds = measure_median_time(partial(update_predictions, label_count))
        print_target(f"seconds for an update from {label_count:,} labels", seconds, at_most=1)


if __name__ == "__main__":
    run_parts(
        scores=benchmark_trustworthiness,
        propagation=score_propagation,
        unknown_classes=score_unknown_classes,
        one_class=score_one_class,
        few_classes=score_few_classes,
        two_classes=score_two_classes,
        suggestions=score_suggestions,
        update=benchmark_update,
    )
