"""Each operation, as a Python call, a command, an HTTP request and an action on the page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sonomap
from benchmarks.everything import baselines, page_actions


@dataclass(frozen=True)
class Operation:
    """An operation's baseline and its interfaces. An interface that does not offer it is None."""

    baseline: Callable
    python: Callable | None = None
    """Runs it, given the library and the project."""
    command: Callable | None = None
    """Returns its arguments, given the library."""
    http: Callable | None = None
    """Runs it, given the library and the server."""
    page: Callable | None = None
    """Returns the action to time, given the library and the tab."""
    needs_fresh_project: bool = False
    """Whether it can be timed only once for each copy of the project."""
    starts_empty: bool = False
    """Whether it starts without a project."""
    includes_server_start: bool = False
    includes_compilation: bool = False
    """Whether it starts with an empty kernel cache, as after an installation."""


def _define_click(panel, button, url_suffix):
    return partial(page_actions.prepare_click, panel, button, url_suffix)


def _define_job(button, **form_values):
    return partial(page_actions.prepare_job, button, form_values)


def _define_build(baseline, page=None, **options):
    arguments = []
    for name, value in options.items():
        arguments += [f"--{name}"] if value is True else [f"--{name}", value]
    return Operation(
        baseline,
        python=lambda library, project: project.update(**options),
        command=lambda library: ["build", library.project_directory, *arguments],
        http=lambda library, server: server.run_job("api/build", options),
        page=page,
        needs_fresh_project=True,
    )


def _define_export(suffix, baseline, button=None, *, audio=True):
    def get_path(library):
        return library.output_directory / f"map{suffix}"

    def get_arguments(library):
        flags = [] if audio else ["--no-audio"]
        return ["export", library.project_directory, "-o", get_path(library), *flags]

    body = {"suffix": suffix, "audio": audio}
    return Operation(
        baseline,
        python=lambda library, project: project.export(get_path(library), audio=audio),
        command=get_arguments,
        http=lambda library, server: server.fetch_from_view("export", body),
        page=_define_click("Maps", button, "/export") if button else None,
    )


def _build_sounds(library, _project):
    return sonomap.build(library.sound_directory, library.project_directory)


def _get_build_arguments(source, library):
    return ["build", source, "--project", library.project_directory]


def _get_walk_arguments(library):
    return ["playlist", "walk", library.project_directory, library.query_items[0]]


def _get_path_arguments(library):
    return ["playlist", "path", library.project_directory, *library.query_items, "--length", 15]


def _get_mix_arguments(library):
    return [*_get_walk_arguments(library), "-o", library.output_directory / "a.mp3"]


def _get_evaluate_arguments(library):
    return ["evaluate", library.project_directory, "-o", library.output_directory]


def _get_label_arguments(subcommand, library, *arguments):
    return ["label", subcommand, library.project_directory, *arguments]


def _export_mix(library, project):
    project.playlist_walk(library.query_items[0]).export(library.output_directory / "a.mp3")


_METHOD_BASELINES = frozendict(
    pca=baselines.fit_pca,
    mds=baselines.fit_pca,
    lda=baselines.fit_lda,
    hda=baselines.fit_lda,
    isomap=baselines.fit_tsne,
    sne=baselines.fit_tsne,
    parametric=baselines.train_autoencoder,
)

# The order matters: operations that share a server see the effects of those before them.
OPERATIONS = frozendict(
    {
        "--help": Operation(baselines.start_python, command=lambda library: ["--help"]),
        "status": Operation(
            baselines.start_python,
            python=lambda library, project: project.status(),
            command=lambda library: ["status", library.project_directory],
            http=lambda library, server: server.fetch("api/state"),
        ),
        "first build": Operation(
            baselines.analyze_with_sonara,
            python=_build_sounds,
            command=lambda library: _get_build_arguments(library.sound_directory, library),
            http=lambda library, server: server.wait_for_job(),
            page=lambda library, tab: tab.server.wait_for_job,
            needs_fresh_project=True,
            starts_empty=True,
            includes_server_start=True,
        ),
        "first build, compiling": Operation(
            baselines.analyze_with_sonara,
            command=lambda library: _get_build_arguments(library.sound_directory, library),
            needs_fresh_project=True,
            starts_empty=True,
            includes_compilation=True,
        ),
        "reopen": Operation(
            baselines.stat_files,
            python=lambda library, project: _build_sounds(library, project).map().xy,
            command=lambda library: ["build", library.project_directory],
            http=lambda library, server: server.open_view(),
            page=lambda library, tab: partial(tab.locate_item, library.query_items[0]),
            needs_fresh_project=True,
            includes_server_start=True,
        ),
        "rescan": Operation(
            baselines.stat_files,
            python=lambda library, project: project.update(),
            http=lambda library, server: server.run_job("api/build", {}),
            page=_define_job("Rescan"),
        ),
        "hover": Operation(
            baselines.start_python,
            http=lambda library, server: server.fetch_from_view(
                f"items/{library.query_rows[1]}/preview"
            ),
            page=page_actions.prepare_hover,
        ),
        "filter": Operation(baselines.start_python, page=page_actions.prepare_filter),
        "similar": Operation(
            baselines.search_neighbors,
            python=lambda library, project: project.similar(library.query_items[0]),
            command=lambda library: ["similar", library.project_directory, library.query_items[0]],
            http=lambda library, server: server.fetch_from_view(
                "similar", {"rows": library.query_rows[:1]}
            ),
            page=page_actions.prepare_similar,
        ),
        "similar to a file": Operation(
            baselines.decode_and_search,
            python=lambda library, project: project.similar(library.query_path),
            command=lambda library: ["similar", library.project_directory, library.query_path],
            http=lambda library, server: server.fetch_from_view(
                "similar-to-file", library.query_path.read_bytes()
            ),
            page=page_actions.prepare_similar_to_file,
        ),
        "duplicates": Operation(
            baselines.search_neighbors,
            python=lambda library, project: project.duplicates(),
            command=lambda library: ["similar", library.project_directory, "--duplicates"],
            http=lambda library, server: server.fetch_from_view("duplicates", {}),
            page=_define_click("Filter", "Duplicates", "/duplicates"),
        ),
        "playlist path": Operation(
            baselines.search_neighbors,
            python=lambda library, project: project.playlist_path(*library.query_items, length=15),
            command=_get_path_arguments,
            http=lambda library, server: server.fetch_from_view(
                "playlist", {"rows": library.query_rows, "length": 15}
            ),
            page=page_actions.prepare_path,
        ),
        "playlist walk": Operation(
            baselines.search_neighbors,
            python=lambda library, project: project.playlist_walk(library.query_items[0]),
            command=_get_walk_arguments,
            http=lambda library, server: server.fetch_from_view(
                "playlist", {"rows": library.query_rows[:1], "walk": True}
            ),
            page=page_actions.prepare_walk,
        ),
        "playlist mix": Operation(
            baselines.transcode_playlist,
            python=_export_mix,
            command=_get_mix_arguments,
            http=lambda library, server: server.fetch_from_view(
                "export", {"suffix": ".mp3", "rows": list(range(20))}
            ),
            page=_define_click("Playlist", "One mix", "/export"),
        ),
        "label propagate": Operation(
            baselines.fit_classifier,
            python=lambda library, project: project.propagate(),
            command=partial(_get_label_arguments, "propagate"),
            http=lambda library, server: server.fetch_from_view("propagate", {}),
            page=_define_click("Label", "Predict the rest", "/propagate"),
        ),
        "export .csv": _define_export(".csv", baselines.write_csv, "Table"),
        "export .parquet": _define_export(".parquet", baselines.write_csv),
        "export .npz": _define_export(".npz", baselines.write_npz, "Arrays"),
        "export .png": _define_export(".png", baselines.plot_scatter, "Picture"),
        "export .svg": _define_export(".svg", baselines.plot_scatter),
        "export .html, silent": _define_export(".html", baselines.write_npz, "Page", audio=False),
        "export .html": _define_export(".html", baselines.transcode_library, "Page with audio"),
        "scores": Operation(
            baselines.compute_all_distances,
            python=lambda library, _: sonomap.metrics.trustworthiness(library.features, library.xy),
            http=lambda library, server: server.fetch_from_view("scores"),
            page=_define_click("Maps", "Show where the map is wrong", "/scores"),
        ),
        "label set": Operation(
            baselines.commit_labels,
            python=lambda library, project: project.label(library.query_items[0], "mine"),
            command=lambda library: _get_label_arguments(
                "set", library, library.query_items[0], "mine"
            ),
            http=lambda library, server: server.fetch_from_view(
                "labels", {"rows": library.query_rows[:1], "label": "mine"}
            ),
            page=page_actions.prepare_label,
        ),
        "label undo": Operation(
            baselines.commit_labels,
            python=lambda library, project: project.undo(),
            command=partial(_get_label_arguments, "undo"),
            http=lambda library, server: server.fetch("api/undo", {}),
            page=_define_click("Label", "Undo", "/undo"),
        ),
        "label import": Operation(
            baselines.commit_labels,
            python=lambda library, project: project.import_labels(library.label_path),
            command=lambda library: _get_label_arguments("import", library, library.label_path),
            http=lambda library, server: server.fetch_from_view(
                "import-labels", library.label_path.read_bytes()
            ),
            page=page_actions.prepare_label_import,
        ),
        "remap": Operation(
            baselines.fit_subset_tsne,
            http=lambda library, server: server.fetch_from_view(
                "remap", {"rows": list(range(library.size // 6))}
            ),
            page=page_actions.prepare_remap,
        ),
        "add ten files": Operation(
            baselines.stat_and_search,
            python=lambda library, _: sonomap.build(
                library.added_directory, library.project_directory
            ),
            command=lambda library: _get_build_arguments(library.added_directory, library),
            http=lambda library, server: server.run_job(
                "api/build", {"source": str(library.added_directory)}
            ),
            needs_fresh_project=True,
        ),
        "map a table": Operation(
            baselines.fit_tsne,
            python=lambda library, _: sonomap.build(library.table_path, library.project_directory),
            command=lambda library: _get_build_arguments(library.table_path, library),
            needs_fresh_project=True,
            starts_empty=True,
        ),
        "tsne": _define_build(baselines.fit_tsne, _define_job("Lay out afresh"), relayout=True),
        "tsne, supervised": _define_build(baselines.fit_tsne, supervised=True),
        "isomap, supervised": _define_build(baselines.fit_tsne, method="isomap", supervised=True),
        **{
            name: _define_build(baseline, _define_job("Make the map", Method=name), method=name)
            for name, baseline in _METHOD_BASELINES.items()
        },
        **{
            name: _define_build(
                baselines.analyze_with_sonara,
                _define_job("Make the map", Features=name),
                features=name,
            )
            for name in ("dupont", "sturm", "echonest", "sparse")
        },
        "slices": _define_build(
            baselines.analyze_with_sonara,
            _define_job("Make the map", Slice="onsets"),
            slice="onsets",
        ),
        "evaluate": Operation(
            baselines.compute_and_plot_distances,
            python=lambda library, project: project.evaluate(library.output_directory),
            command=_get_evaluate_arguments,
            http=lambda library, server: server.run_job(f"{server.view_path}/evaluate", {}),
            page=_define_job("Compare methods"),
            needs_fresh_project=True,
        ),
        "layers": Operation(
            baselines.train_autoencoder,
            python=lambda library, project: project.layers(),
            command=lambda library: ["layers", library.project_directory],
            http=lambda library, server: server.run_job(f"{server.view_path}/layers", {}),
            page=_define_job("Train a network and map its layers"),
            needs_fresh_project=True,
        ),
    }
)
