"""The figures of Perekrestenko's slides, written to docs/images, with held-out scores."""

from dataclasses import replace

import numpy as np

import sonomap
from benchmarks.data.downloads import download_images, download_songs, get_supplied_path
from benchmarks.data.projects import clear_project_directory
from benchmarks.parts import run_parts
from benchmarks.paths import IMAGE_DIRECTORY
from benchmarks.reporting import print_header, print_row, print_target
from sonomap.dataset import create_text_column
from sonomap.report.map_figure import plot_maps_side_by_side, save_figure


def map_layers(name, source, build_options=None, layer_options=None):
    """Build a new project, save the figure of its layers, and return the project and its scores."""
    project = sonomap.build(source, clear_project_directory(name), **(build_options or {}))
    scores = project.layers(**(layer_options or {}))
    project.export_layers(IMAGE_DIRECTORY / f"layers-{name}.png")
    print_header(name, "layer", "map error", "layer error", "separation", "on training items")
    for score in scores:
        print_row(
            score.layer,
            f"{score.map_error:.1%}",
            f"{score.error:.1%}",
            f"{score.separation:.2f}",
            f"{score.training_separation:.2f}",
        )
    return project, scores


def plot_fours_and_nines(project):
    labels = create_text_column(project.table()["label"])
    is_included = np.isin(labels, ["4", "9"])
    titled_maps = []
    for layer in ("input", "layer2"):
        features = project.map(layer).features[is_included]
        titled_maps.append((layer, sonomap.TSNE(random_state=0).fit_transform(features)))
    is_training_item = project.table("input")["part"][is_included] == "train"
    figure = plot_maps_side_by_side(titled_maps, labels[is_included], faint=is_training_item)
    save_figure(figure, IMAGE_DIRECTORY / "fours-and-nines.png", ".png")


def map_mnist_layers():
    project, scores = map_layers("mnist", download_images("mnist"))
    error_ratio = scores[-1].map_error / scores[0].map_error
    print_target("the last map's error relative to the input's", error_ratio, at_most=0.6)
    plot_fours_and_nines(project)


def map_gtzan_layers():
    map_layers("gtzan-table", get_supplied_path("gtzan-features.csv"))
    for feature_set in ("sturm", "sparse"):
        build_options = {"features": feature_set, "labels": "folders"}
        map_layers(f"gtzan-{feature_set}", get_supplied_path("gtzan-100"), build_options)


def map_soundtrack_layers():
    """Use the songs as a substitute for the slides' Montreux data.

    Each game with ten songs or more contributes the same number of 15-second slices.
    """
    dataset = sonomap.extract(download_songs(), features="echonest", slice=15, exclude=["asc"])
    games = dataset.metadata["folder"]
    rows_by_game = [np.flatnonzero(games == game) for game in np.unique(games)]
    slice_count = min(map(len, rows_by_game))
    rng = np.random.default_rng(0)
    draws = [rng.choice(game_rows, slice_count, replace=False) for game_rows in rows_by_game]
    rows = np.sort(np.concatenate(draws))
    balanced_dataset = replace(
        dataset,
        ids=[dataset.ids[row] for row in rows],
        matrix=dataset.matrix[rows],
        metadata={"label": games[rows], "song": dataset.metadata["file"][rows]},
        clips=None,
    )
    print(f"\n{slice_count} slices from each of {len(rows_by_game)} games")
    layer_options = {"depth": 3, "groups": "song"}
    map_layers("soundtracks-echonest", balanced_dataset, layer_options=layer_options)


if __name__ == "__main__":
    run_parts(mnist=map_mnist_layers, gtzan=map_gtzan_layers, soundtracks=map_soundtrack_layers)
