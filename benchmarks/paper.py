"""The experiment of Dupont et al. (2013), with their settings, on two substitute collections."""

from functools import partial

import sonomap
from benchmarks.data.matrices import load_features
from benchmarks.parts import run_parts
from benchmarks.paths import IMAGE_DIRECTORY, REPORT_DIRECTORY
from benchmarks.reporting import format_percentages, print_header, print_row
from sonomap.dataset import create_text_column, encode_classes
from sonomap.report.document import render_report
from sonomap.report.map_figure import plot_maps_side_by_side, save_figure
from sonomap.report.plots import METHOD_TITLES, plot_error_curves, plot_neighborhood_curves
from sonomap.report.study import Study


def fit_published_tsne(matrix, dimension_count):
    """Use the paper's perplexity and iteration count, and the 2008 schedule that it cites."""
    model = sonomap.TSNE(
        dimension_count,
        perplexity=20,
        max_iter=2000,
        early_compression=5e-5,
        early_exaggeration=4,
        early_exaggeration_iter=50,
        learning_rate=100,
        momentum=(0.5, 0.8),
        init="random",
        random_state=0,
    )
    return model.fit_transform(matrix)


def fit_exact_isomap(matrix, dimension_count):
    model = sonomap.Isomap(n_neighbors=10, n_components=dimension_count, n_landmarks=None)
    return model.fit_transform(matrix)


def save_report(collection, scores, maps, colors):
    directory = REPORT_DIRECTORY / collection
    directory.mkdir(parents=True, exist_ok=True)
    for file_name, content in render_report(collection, scores, maps, colors).items():
        (directory / file_name).write_bytes(content)


def save_figures(collection, scores, maps, colors):
    titled_maps = [(METHOD_TITLES[method], layout) for method, layout in maps.items()]
    figures = {
        "maps": plot_maps_side_by_side(titled_maps, colors),
        "error": plot_error_curves(scores["knn_error"]),
        "neighbourhoods": plot_neighborhood_curves(scores["neighborhoods"]),
    }
    for name, figure in figures.items():
        save_figure(figure, IMAGE_DIRECTORY / f"paper-{collection}-{name}.png", ".png", dpi=100)


def print_scores(collection, scores):
    print_header(f"{collection}: 5-NN error", "", "10% labelled", "50%", "100%")
    for method, points in (scores["knn_error"] | scores["supervised"]).items():
        errors = {point["labelled"]: f"{point['error']:.1%}" for point in points}
        print_row(METHOD_TITLES[method], *(errors.get(fraction, "") for fraction in (0.1, 0.5, 1)))
    columns = ("T, min k", "T, max k", "C, min k", "C, max k")
    print_header(f"{collection}: neighbourhoods", "", *columns)
    for method, points in scores["neighborhoods"].items():
        cells = [
            f"{point[metric]:.3f}"
            for metric in ("trustworthiness", "continuity")
            for point in (points[0], points[-1])
        ]
        print_row(METHOD_TITLES[method], *cells)
    tsne_errors = [entry["error_10_percent"] for entry in scores["dimensions"]["tsne"]]
    print("t-SNE in 2, 3 and 10 dimensions, 10% labelled:", *format_percentages(*tsne_errors))


def run_experiment(collection):
    matrix, labels, _ = load_features(collection, "dupont")
    layouts = {"tsne": fit_published_tsne, "isomap": fit_exact_isomap}
    study = Study(matrix, encode_classes(labels), layouts=layouts)
    scores, maps = study.run()
    scores["supervised"] = study.evaluate_supervised()
    colors = create_text_column(labels.tolist())
    save_report(collection, scores, maps, colors)
    save_figures(collection, scores, maps, colors)
    print_scores(collection, scores)


if __name__ == "__main__":
    run_parts(effects=partial(run_experiment, "esc10"), loops=partial(run_experiment, "loops"))
