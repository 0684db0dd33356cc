"""``sonomap.build`` and the ``Project`` that it returns: the one service behind every interface.

Imports that need NumPy are lazy, so that ``Project(path).status()`` starts quickly.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

from sonomap.errors import InputError, Parameter, UsageError
from sonomap.paths import AnyPath, resolve_existing_paths
from sonomap.project.locate import find_project
from sonomap.project.status import load_status
from sonomap.storage.store import Store
lazy from sonomap.build_options import BuildOptions, normalize_options
lazy from sonomap.dataset import Column, create_text_column, format_label
lazy from sonomap.network.activations import capture_activations
lazy from sonomap.project.build.draft import create_draft
lazy from sonomap.project.build.pipeline import run_build
lazy from sonomap.project.build.prepare import prepare_project
lazy from sonomap.project.explorer import MapExplorer
lazy from sonomap.project.exports.layers import export_layers
lazy from sonomap.project.exports.maps import export_dictionary
lazy from sonomap.project.exports.output_paths import create_output_writer
lazy from sonomap.project.labels.columns import undo_labels
lazy from sonomap.project.labels.propagation import Propagation
lazy from sonomap.project.labels.targets import resolve_labels
lazy from sonomap.project.playlist import Playlist
lazy from sonomap.project.query.similarity import Match
lazy from sonomap.project.revisions import ProjectState, load_project_state
lazy from sonomap.project.snapshot import MapSnapshot
lazy from sonomap.project.snapshot_cache import SnapshotCache
lazy from sonomap.project.sources.inputs import BuildInputs
lazy from sonomap.runtime.console import show_progress_if_interactive
lazy from sonomap.runtime.execution import override_execution
lazy from sonomap.server.launch import show_page
lazy from sonomap.server.page import Page
lazy from sonomap.storage.lists import COLLECTION, PLAYLIST
lazy from sonomap.storage.networks import LayerScore
lazy from sonomap.storage.source_files import record_label_import

type Where = Mapping[str, Any] | None


def build(source: Any, project: AnyPath | None = None, **options: Unpack[BuildOptions]) -> Project:
    """Map a source, or bring its map up to date.

    Parameters
    ----------
    source
        One or more directories of audio or table files; or an array, a data frame or a ``Dataset``.
    project
        The project's directory. By default it is derived from ``source``, under ``SONOMAP_HOME``.
    **options
        The keywords of ``BuildOptions``, such as ``features="dupont"``, ``slice=2``,
        ``method="isomap"``, ``labels="folders"`` and ``weights={"rhythm": 2}``. An option that is
        omitted or None keeps its last value.

    Returns
    -------
    Project
        The built project.
    """
    with show_progress_if_interactive():
        built_project, run = prepare_build(source, project, normalize_options(options))
        run()
    return built_project


def prepare_build(
    source: Any, project: AnyPath | None, options: BuildOptions
) -> tuple[Project, Callable[[], None]]:
    """Check the arguments of ``build``, and find or create the project without building it.

    Returns the project, and the function that builds it, which may run in another thread.
    """
    store, inputs = prepare_project(source, project, options)
    return Project(store.directory), partial(run_build, store, inputs, options)


def map_network(
    module: Any,
    inputs: Any,
    layers: Sequence[str],
    *,
    labels: Any = None,
    project: AnyPath | None = None,
    batch_size: int = 256,
) -> Project:
    """Map the input and the named layers of any ``torch.nn.Module``.

    Activations are averaged over space for images, and over time for sequences.

    Parameters
    ----------
    module
        The network. It is not modified.
    inputs
        A tensor or an array with one row an item, a dict of those, or a ``DataLoader``. For
        unbiased scores, give inputs that ``module`` was not trained on.
    layers
        Names from ``module.named_modules()``.
    labels
        One label for each input.
    project
        The project's directory. By default it is under ``SONOMAP_HOME``.
    batch_size
        The number of inputs in each forward pass.

    Returns
    -------
    Project
        A project with one map for the input and one for each layer.
    """
    dataset = capture_activations(module, inputs, layers, batch_size=batch_size)
    if labels is not None:
        texts = list(map(format_label, labels.tolist() if hasattr(labels, "tolist") else labels))
        if len(texts) != len(dataset):
            raise InputError(
                f"There are {len(texts):,} labels for {len(dataset):,} inputs: give one each."
            )
        dataset = replace(dataset, metadata={"label": create_text_column(texts)})
    built_project = build(dataset, project)
    built_project.layers()
    return built_project


class Project:
    """A stored project.

    An item is given by its name or by an unambiguous part of it. A ``map`` argument is one of
    ``maps``, and also selects the features or the layer that distances use. It defaults to the map
    last built.

    ``where`` maps column names to conditions, all of which an item must meet. For numbers a
    condition is ``(low, high)``, ``"120..130"`` or one number; for text it is a value, a shell
    pattern or a list of those. A name that ends in "!" is negated. ``exclude`` holds shell patterns
    of item names.

    Parameters
    ----------
    path
        The project's directory, or a source that it was built from.

    Attributes
    ----------
    path
        The project's directory.
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = find_project(path)
        self._store = Store(self.path)

    def __repr__(self) -> str:
        return f"<Project {self.path}>"

    @cached_property
    def _cache(self) -> SnapshotCache:
        return SnapshotCache(self._store)

    def status(self) -> dict[str, Any]:
        """Summarize the project without loading its items.

        Returns
        -------
        dict
            ``project``, ``sources``, ``items``, ``offline``, ``analysed_last_run``, ``maps``,
            ``map``, ``skipped`` and ``unmatched``, as ``sonomap status --json`` prints them.
        """
        return load_status(self._store)

    @property
    def maps(self) -> list[str]:
        """The names of the stored maps."""
        return self.status()["maps"]

    def map(self, name: str | None = None) -> MapSnapshot:
        """Load a map.

        Parameters
        ----------
        name
            One of ``maps``. The default is the map last built.

        Returns
        -------
        MapSnapshot
            The map's ``ids``, ``xy``, ``features`` and ``dataset``, which later builds leave as
            they are.
        """
        return self._cache.get_snapshot(name)

    def update(self, **options: Unpack[BuildOptions]) -> Project:
        """Build again from the stored sources.

        Parameters
        ----------
        **options
            The keywords of ``BuildOptions``, as for ``sonomap.build``.

        Returns
        -------
        Project
            This project.
        """
        with show_progress_if_interactive():
            run = self.prepare_update(normalize_options(options))
            run()
        return self

    def table(self, map: str | None = None) -> dict[str, Column]:
        """Return the items, positions, labels, predictions and metadata.

        Parameters
        ----------
        map
            The map whose positions to use.

        Returns
        -------
        dict
            One array for each column, ready for a data frame.
        """
        return self.explore(map).build_table()

    def show(
        self, *, map: str | None = None, height: int = 680, browser: bool | None = None
    ) -> Page:
        """Serve the page: inline in a notebook, and otherwise in a browser tab.

        Parameters
        ----------
        map
            The map to show first.
        height
            The height of the page in a notebook, in pixels.
        browser
            Whether to open a tab. By default one opens outside a notebook, and a script then
            serves until Ctrl-C.

        Returns
        -------
        Page
            The running server, with its ``url``, the ``selection`` made on it, and ``close()``.
        """
        return show_page(self, map_name=map, height=height, browser=browser)

    def export(
        self,
        path: AnyPath,
        *,
        map: str | None = None,
        colour: str | None = None,
        audio: bool = True,
        columns: str | Sequence[str] = (),
        force: bool = False,
    ) -> Path:
        """Write a map as a table, arrays, a picture or a self-contained page.

        Parameters
        ----------
        path
            The output file: .csv, .parquet, .npz, .png, .svg or .html.
        map
            The map to write.
        colour
            The column that colors a picture. A page includes it.
        audio
            Whether a page includes a preview of each sound.
        columns
            Names or shell patterns of further columns to include in a page.
        force
            Replace any existing file that is not a source.

        Returns
        -------
        Path
            The file written.
        """
        patterns = [columns] if isinstance(columns, str) else columns
        explorer = self.explore(map)
        return explorer.export_map(path, color=colour, audio=audio, columns=patterns, force=force)

    def export_dictionary(self, path: AnyPath, *, force: bool = False) -> Path:
        """Write the dictionary that ``features="sparse"`` has learned.

        Parameters
        ----------
        path
            The output file: .png, .svg or .npz.
        force
            Replace any existing file that is not a source.

        Returns
        -------
        Path
            The file written.
        """
        return export_dictionary(self._store, path, create_output_writer(self._store, force=force))

    def export_layers(
        self, path: AnyPath, *, colour: str | None = None, force: bool = False
    ) -> Path:
        """Draw the maps that ``layers`` has made.

        Parameters
        ----------
        path
            The output file: .png or .svg for the maps side by side, or .gif for an animation.
        colour
            The column that colors the items.
        force
            Replace any existing file that is not a source.

        Returns
        -------
        Path
            The file written.
        """
        writer = create_output_writer(self._store, force=force)
        return export_layers(self._cache, path, writer, colour)

    def similar(
        self,
        query: Any,
        n: int = 10,
        *,
        weights: Mapping[str, float] | None = None,
        where: Where = None,
        exclude: Sequence[str] = (),
        map: str | None = None,
    ) -> list[Match]:
        """Find the nearest items in feature space.

        Parameters
        ----------
        query
            An item, an audio file, or an array of a table's columns. For a list of those, the
            distance is the mean of the distances to each.
        n
            The number of results.
        weights
            A weight for each group of features, such as ``{"rhythm": 2}``.
        where, exclude
            Filters on the results.
        map
            The map whose features to use.

        Returns
        -------
        list of Match
            ``(item, distance)`` pairs, nearest first.
        """
        explorer = self.explore(map)
        queries = list(query) if isinstance(query, list | tuple) else [query]
        mask = explorer.build_mask(where, exclude)
        rows, distances = explorer.find_similar(queries, n, mask, weights)
        return explorer.create_matches(rows, distances)

    def duplicates(
        self,
        *,
        within: float | None = None,
        where: Where = None,
        exclude: Sequence[str] = (),
        map: str | None = None,
    ) -> list[list[Match]]:
        """Find groups of copies and near-copies.

        Parameters
        ----------
        within
            The threshold, as a fraction of the typical distance between two items. It defaults to
            0.1 for audio and to 0 for a table.
        where, exclude
            Filters on the items.
        map
            The map whose features to use.

        Returns
        -------
        list of list of Match
            The groups, largest first. Each distance is from the group's first item.
        """
        explorer = self.explore(map)
        groups = explorer.find_duplicates(explorer.build_mask(where, exclude), within)
        return [explorer.create_matches(rows) for rows in groups]

    def playlist_path(
        self,
        *stops: Any,
        length: int | None = None,
        minutes: float | None = None,
        correct_hubs: bool = True,
        where: Where = None,
        exclude: Sequence[str] = (),
        map: str | None = None,
    ) -> Playlist:
        """Make a playlist that changes gradually from one item to another.

        Parameters
        ----------
        *stops
            The first item, any items to pass through, and the last item.
        length
            The number of tracks. Without it or ``minutes``, the path is the shortest.
        minutes
            The approximate duration, in place of ``length``.
        correct_hubs
            Whether to correct distances for hubs, the items that are near to very many others.
        where, exclude
            Filters on the tracks between the stops.
        map
            The map whose features to use.

        Returns
        -------
        Playlist
            The playlist, which is not saved.
        """
        explorer = self.explore(map)
        return explorer.plan_path(
            [explorer.find_row(item) for item in stops],
            explorer.build_mask(where, exclude),
            length=length,
            seconds=_convert_to_seconds(minutes),
            correct_hubs=correct_hubs,
        )

    def playlist_walk(
        self,
        *seeds: Any,
        length: int | None = None,
        minutes: float | None = None,
        stray: float | None = None,
        seed: int | None = None,
        correct_hubs: bool = True,
        where: Where = None,
        exclude: Sequence[str] = (),
        map: str | None = None,
    ) -> Playlist:
        """Make a playlist by a random walk among similar items.

        Parameters
        ----------
        *seeds
            The items to start from.
        length
            The number of tracks, by default 20.
        minutes
            The approximate duration, in place of ``length``.
        stray
            From 0, which stays near the seeds, to 1, which never returns to them. It defaults to 1
            for one seed and to 0.6 for several.
        seed
            The random seed. By default each call differs.
        correct_hubs
            Whether to correct distances for hubs, the items that are near to very many others.
        where, exclude
            Filters on the tracks.
        map
            The map whose features to use.

        Returns
        -------
        Playlist
            The playlist, which is not saved.
        """
        explorer = self.explore(map)
        return explorer.plan_walk(
            [explorer.find_row(item) for item in seeds],
            explorer.build_mask(where, exclude),
            length=length,
            seconds=_convert_to_seconds(minutes),
            stray=stray,
            seed=seed,
            correct_hubs=correct_hubs,
        )

    def playlists(self, map: str | None = None) -> dict[str, Playlist]:
        """Load the saved playlists.

        Parameters
        ----------
        map
            The map on which a picture of a playlist is drawn.

        Returns
        -------
        dict
            The playlists by name.
        """
        return self.explore(map).load_lists(PLAYLIST)

    def collections(self, map: str | None = None) -> dict[str, Playlist]:
        """Load the stars and the collections that were made on the page.

        Parameters
        ----------
        map
            The map on which a picture of a collection is drawn.

        Returns
        -------
        dict
            Each collection as a ``Playlist``, by name.
        """
        return self.explore(map).load_lists(COLLECTION)

    def label(self, items: Any, label: str | None = None) -> int:
        """Label items, as one step that ``undo`` reverts.

        Parameters
        ----------
        items
            One item, several, or a mapping from items to labels.
        label
            The label, unless ``items`` is a mapping. "" clears a label, and so do NaN and, in a
            mapping, None.

        Returns
        -------
        int
            The number of items labeled.
        """
        explorer = self.explore()
        labels_by_item = items if isinstance(items, Mapping) else _assign_label(items, label)
        labels_by_row = resolve_labels(self._store, explorer.snapshot, labels_by_item)
        explorer.set_labels(labels_by_row)
        return len(labels_by_row)

    def import_labels(self, path: AnyPath) -> int:
        """Label items from a file, as one step that ``undo`` reverts.

        Parameters
        ----------
        path
            A delimited text file with a column of items and a column of labels.

        Returns
        -------
        int
            The number of items labeled.
        """
        explorer = self.explore()
        label_path = resolve_existing_paths(path)[0]
        result = explorer.import_labels(label_path)
        with self._store.begin_write() as connection:
            record_label_import(connection, label_path)
        return result.labeled_count

    def undo(self) -> int:
        """Revert the last labeling step.

        Returns
        -------
        int
            The number of labels that the step had set.
        """
        return undo_labels(self._store)

    def propagate(self, suggestions: int = 10, *, map: str | None = None) -> Propagation:
        """Predict the missing labels. The predictions appear in ``table()`` and in exports.

        Parameters
        ----------
        suggestions
            The number of items to suggest for labeling next.
        map
            The map whose features to use.

        Returns
        -------
        Propagation
            Counts, the held-out ``accuracy``, the suggestions as ``label_next``, and the
            ``suspects`` whose labels disagree with their neighbors'.
        """
        return self.explore(map).propagate_labels(suggestions)

    def evaluate(
        self,
        folder: AnyPath,
        *,
        map: str | None = None,
        groups: str | None = None,
        supervised: bool = False,
        parametric: bool = False,
        features: Sequence[str] = (),
        draws: int = 10,
        seed: int = 0,
        jobs: int | None = None,
        device: str | None = None,
        force: bool = False,
    ) -> dict[str, Any]:
        """Compare PCA, Isomap and t-SNE on the project's features, and write a report.

        Parameters
        ----------
        folder
            The directory for ``report.html``, ``scores.json`` and the figures.
        map
            The map whose features to use.
        groups
            A column, such as "artist". No item is classified by others with its value.
        supervised
            Add LDA, HDA, S-Isomap and supervised t-SNE. They need labels of at least two classes.
        parametric
            Add scores on items that a map was not fitted to.
        features
            Other feature sets to compare with the map's.
        draws
            The number of random draws at each fraction of labeled items.
        seed
            The random seed.
        jobs
            The number of cores to use, by default all.
        device
            "auto", "cpu" or "cuda".
        force
            Replace any existing file that is not a source.

        Returns
        -------
        dict
            The contents of ``scores.json``.
        """
        with override_execution(jobs=jobs, device=device), show_progress_if_interactive():
            return self.explore(map).evaluate(
                folder,
                groups=groups,
                supervised=supervised,
                parametric=parametric,
                features=features,
                draws=draws,
                seed=seed,
                force=force,
            )

    def layers(
        self,
        *,
        depth: int | None = None,
        widths: Sequence[int] | None = None,
        epochs: int = 60,
        supervised: bool = True,
        groups: str | None = None,
        seed: int = 0,
        map: str | None = None,
        jobs: int | None = None,
        device: str | None = None,
    ) -> list[LayerScore]:
        """Train a network on the features, and make the maps ``input``, ``layer1`` and so on.

        Parameters
        ----------
        depth
            The number of hidden layers, by default 2.
        widths
            The number of units in each hidden layer, by default 512, 256 and so on.
        epochs
            The maximum number of passes over the training items.
        supervised
            Whether to train on the labels, if there are any.
        groups
            A column, such as "artist". Items that share its value stay in one part of the split.
        seed
            The random seed.
        map
            The map whose features are the network's input.
        jobs
            The number of cores to use, by default all.
        device
            "auto", "cpu" or "cuda".

        Returns
        -------
        list of LayerScore
            The scores of each layer on the test items, starting with the input.
        """
        with override_execution(jobs=jobs, device=device), show_progress_if_interactive():
            return self.explore(map).map_layers(
                depth=depth,
                widths=widths,
                epochs=epochs,
                supervised=supervised,
                groups=groups,
                seed=seed,
            )

    # The methods below serve an interface that stays open while the project changes.

    def explore(self, map: str | None = None) -> MapExplorer:
        """Open a map for operations that identify items by row.

        Parameters
        ----------
        map
            The map to open.

        Returns
        -------
        MapExplorer
            An explorer whose rows keep their meaning while the project changes.
        """
        return MapExplorer(self._cache, self.map(map))

    def explore_draft(self, previous: MapExplorer | None = None) -> MapExplorer | None:
        """Open a PCA map of the items analyzed so far, for a project that has no map yet.

        Parameters
        ----------
        previous
            The last draft, with which the new one is aligned.

        Returns
        -------
        MapExplorer or None
            None if no item has been analyzed.
        """
        snapshot = create_draft(self._store, previous.snapshot if previous else None)
        return MapExplorer(self._cache, snapshot) if snapshot else None

    def load_state(self) -> ProjectState:
        """Load the names and revision counters that show what has changed.

        Returns
        -------
        ProjectState
            A summary that is cheap enough to poll.
        """
        return load_project_state(self._store)

    def prepare_update(
        self, options: BuildOptions, added_source: AnyPath | None = None
    ) -> Callable[[], None]:
        """Prepare ``update`` to run later, for example in another thread.

        Parameters
        ----------
        options
            The build options, as ``normalize_options`` returns them.
        added_source
            A source to add. It must exist now.

        Returns
        -------
        callable
            The function that runs the build.
        """
        inputs = BuildInputs(resolve_existing_paths(added_source) if added_source else [])
        return partial(run_build, self._store, inputs, options)


def _convert_to_seconds(minutes: float | None) -> float | None:
    return None if minutes is None else 60 * minutes


def _assign_label(items: Any, label: str | None) -> dict[Any, str]:
    if label is None:
        raise UsageError(
            t"No label was given: give {Parameter('label')}, or a mapping from items to labels."
        )
    if isinstance(items, str) or not isinstance(items, Iterable):
        return {items: label}
    return dict.fromkeys(items, label)
