"""Operations on one map, in which an item is identified by its row."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Floats
from sonomap.errors import InvalidParameterError, UsageError
from sonomap.paths import AnyPath, resolve_path
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
lazy from sonomap.export.writer import OutputWriter
lazy from sonomap.project import page_data
lazy from sonomap.project.build.draft import embed_selection
lazy from sonomap.project.build.layers import map_layers
lazy from sonomap.project.evaluation import write_evaluation
lazy from sonomap.project.exports.maps import FORMATS as MAP_FORMATS
lazy from sonomap.project.exports.maps import export_map
lazy from sonomap.project.exports.output_paths import create_output_writer
lazy from sonomap.project.exports.page import list_page_columns
lazy from sonomap.project.exports.playlists import FORMATS as PLAYLIST_FORMATS
lazy from sonomap.project.exports.playlists import PlaylistExporter
lazy from sonomap.project.item_media import ItemMedia
lazy from sonomap.project.labels.columns import set_labels
lazy from sonomap.project.labels.files import read_label_rows
lazy from sonomap.project.labels.propagation import Propagation, propagate_labels
lazy from sonomap.project.lists import change_list
lazy from sonomap.project.map_scores import score_map
lazy from sonomap.project.playlist import Playlist, load_playlists
lazy from sonomap.project.query.columns import build_table
lazy from sonomap.project.query.duplicates import find_duplicates
lazy from sonomap.project.query.filters import build_filter_mask
lazy from sonomap.project.query.planner import PlaylistPlanner
lazy from sonomap.project.query.similarity import Match, RowIndex, create_matches, find_similar
lazy from sonomap.storage.networks import LayerScore

type Mask = NDArray[np.bool_]

_MIN_SELECTION_SIZE = 3


class SimilarRows(NamedTuple):
    rows: list[int]
    distances: list[float]


class LabelImport(NamedTuple):
    labeled_count: int
    unmatched_names: list[str]


@dataclass(frozen=True, repr=False)
class MapExplorer:
    """One snapshot of a map, as ``Project.explore`` returns it.

    A row is an index into ``snapshot.ids``, and keeps its meaning while the project changes.
    A ``mask`` is an (items,) boolean array of the rows that may appear in a result.
    """

    _cache: SnapshotCache
    snapshot: MapSnapshot

    @property
    def item_count(self) -> int:
        """The number of rows."""
        return len(self.snapshot.ids)

    @property
    def item_revision(self) -> int:
        """A counter that increases whenever the project's items change."""
        return self.snapshot.items.revision

    @property
    def memory_key(self) -> int:
        """A key that is equal for live explorers that share their items, and so most memory."""
        return id(self.snapshot.items.measured)

    def get_names(self, rows: Sequence[int]) -> list[str]:
        """Return the item name of each of ``rows``."""
        return [self.snapshot.ids[row] for row in rows]

    def find_row(self, item: Any) -> int:
        """Return the row of ``item``, which is a name or an unambiguous part of one."""
        return self.snapshot.resolver.find(item)

    def get_media(self, row: int) -> ItemMedia:
        """Return the audio and the images of ``row``."""
        return ItemMedia(self.snapshot, row)

    def build_table(self) -> dict[str, Column]:
        """Return the items, positions, labels, predictions and metadata as columns."""
        return build_table(self.snapshot, self._cache.get_labels(self.snapshot))

    def build_view_data(self, known_items_key: str | None = None) -> dict[str, Any]:
        """Return the map for the page, without its items if their key is ``known_items_key``."""
        with_items = known_items_key != page_data.get_items_key(self.snapshot)
        return page_data.build_view_data(self.snapshot, with_items=with_items)

    def build_label_data(self) -> dict[str, Any]:
        """Return the label and prediction columns for the page."""
        return page_data.build_label_data(self._cache.get_labels(self.snapshot))

    def build_mask(
        self, where: Mapping[str, Any] | None = None, exclude: Sequence[str] = ()
    ) -> Mask:
        """Return the mask of the items that meet ``where`` and match no pattern in ``exclude``."""
        return build_filter_mask(self._cache, self.snapshot, where, exclude)

    def find_similar(
        self,
        queries: Sequence[Any],
        count: int,
        mask: Mask,
        weights: Mapping[str, float] | None = None,
    ) -> SimilarRows:
        """Return the ``count`` rows in ``mask`` that are nearest to ``queries``.

        A query is a name, a file or a feature vector. ``weights`` scales groups of features.
        """
        store = self._cache.store
        return SimilarRows(*find_similar(store, self.snapshot, queries, count, mask, weights))

    def find_similar_to_rows(self, rows: Sequence[int], count: int, mask: Mask) -> SimilarRows:
        """Return the ``count`` other rows in ``mask`` that are nearest to ``rows``."""
        return self.find_similar(list(map(RowIndex, rows)), count, mask)

    def find_duplicates(self, mask: Mask, within: float | None = None) -> list[list[int]]:
        """Return groups of rows in ``mask`` that are closer than ``within`` typical distances."""
        groups = find_duplicates(self._cache.store, self.snapshot, mask, within)
        return [rows.tolist() for rows in groups]

    def create_matches(
        self, rows: Sequence[int], distances: Sequence[float] | None = None
    ) -> list[Match]:
        """Pair the names of ``rows`` with ``distances``, by default those from the first row."""
        if distances is None:
            origin = self.snapshot.features[rows[:1]]
            distances = self.snapshot.index.compute_distances(origin, np.array(rows))[0].tolist()
        return create_matches(self.snapshot, rows, distances)

    def plan_path(
        self,
        stops: Sequence[int],
        mask: Mask,
        *,
        length: int | None = None,
        seconds: float | None = None,
        correct_hubs: bool = True,
    ) -> Playlist:
        """Return a playlist through the rows ``stops``. See ``Project.playlist_path``."""
        planner = PlaylistPlanner(self._cache, self.snapshot, mask, correct_hubs=correct_hubs)
        return planner.plan_path(stops, length, seconds)

    def plan_walk(
        self,
        seeds: Sequence[int],
        mask: Mask,
        *,
        length: int | None = None,
        seconds: float | None = None,
        stray: float | None = None,
        seed: int | None = None,
        correct_hubs: bool = True,
    ) -> Playlist:
        """Return a random walk from the rows ``seeds``. See ``Project.playlist_walk``."""
        planner = PlaylistPlanner(self._cache, self.snapshot, mask, correct_hubs=correct_hubs)
        return planner.plan_walk(seeds, length, seconds, stray, seed)

    def load_lists(self, kind: str) -> dict[str, Playlist]:
        """Return the stored lists of ``kind``, "playlist" or "collection", by name."""
        return load_playlists(self._cache, self.snapshot, kind)

    def change_list(
        self,
        kind: str,
        name: str,
        *,
        clear: bool = False,
        add: Sequence[int] = (),
        remove: Sequence[int] = (),
    ) -> None:
        """Add and remove rows of the list ``name``. ``clear`` with ``add`` replaces its rows."""
        items = self.snapshot.items
        change_list(self._cache.store, items, kind, name, clear=clear, add=add, remove=remove)

    def set_labels(self, labels_by_row: Mapping[int, str]) -> None:
        """Store ``labels_by_row`` as one step that can be undone. "" clears a label."""
        set_labels(self._cache.store, self.snapshot.items, labels_by_row)

    def import_labels(self, path: str) -> LabelImport:
        """Store the labels in the table at ``path``, as one step that can be undone."""
        label_file = read_label_rows(path, self.snapshot.resolver)
        labels_by_row = label_file.get_labels_by_row()
        self.set_labels(labels_by_row)
        return LabelImport(len(labels_by_row), label_file.unmatched)

    def propagate_labels(self, suggestion_count: int = 10) -> Propagation:
        """Predict the missing labels, and suggest ``suggestion_count`` items to label next."""
        return propagate_labels(self._cache, self.snapshot, suggestion_count)

    def embed_selection(self, rows: Sequence[int]) -> Floats:
        """Return (items, 2) positions from a t-SNE of ``rows`` alone. Other rows are NaN."""
        unique_rows = np.unique(rows)
        if len(unique_rows) < _MIN_SELECTION_SIZE:
            raise UsageError(f"Select at least three items to map, got {len(unique_rows)}.")
        return embed_selection(self.snapshot, unique_rows)

    def score_map(self) -> dict[str, Any]:
        """Return the map's trustworthiness, continuity and nearest-neighbor error."""
        return score_map(self._cache, self.snapshot)

    def evaluate(
        self,
        output_directory: AnyPath,
        *,
        groups: str | None = None,
        supervised: bool = False,
        parametric: bool = False,
        features: Sequence[str] = (),
        draws: int = 10,
        seed: int = 0,
        force: bool = False,
        temporary: bool = False,
    ) -> dict[str, Any]:
        """Write a report into ``output_directory``. See ``Project.evaluate``.

        ``temporary`` files are not recorded as sonomap's outputs.
        """
        return write_evaluation(
            self._cache,
            self.snapshot,
            output_directory,
            OutputWriter() if temporary else create_output_writer(self._cache.store, force=force),
            groups=groups,
            supervised=supervised,
            parametric=parametric,
            features=features,
            draws=draws,
            seed=seed,
        )

    def map_layers(
        self,
        *,
        depth: int | None = None,
        widths: Sequence[int] | None = None,
        epochs: int = 60,
        supervised: bool = True,
        groups: str | None = None,
        seed: int = 0,
    ) -> list[LayerScore]:
        """Train a network, and map each of its layers. See ``Project.layers``."""
        return map_layers(
            self._cache,
            self.snapshot,
            widths=widths,
            depth=depth,
            epochs=epochs,
            groups=groups,
            seed=seed,
            supervised=supervised,
        )

    def export_map(
        self,
        path: AnyPath,
        *,
        color: str | None = None,
        audio: bool = True,
        columns: Sequence[str] = (),
        force: bool = False,
    ) -> Path:
        """Write the whole map to ``path``. See ``Project.export``."""
        writer = create_output_writer(self._cache.store, force=force)
        return export_map(
            self._cache, self.snapshot, path, writer, color=color, audio=audio, columns=columns
        )

    def export_temporary_file(
        self, path: Path, rows: Sequence[int] = (), *, ordered: bool = False, audio: bool = True
    ) -> None:
        """Write ``rows``, or else the whole map, to a file that is not recorded as an output.

        The suffix of ``path`` selects the format. ``ordered`` rows are a playlist, so a picture
        shows their route and copies are numbered. ``audio`` includes previews in a page.
        """
        is_playlist = ordered and path.suffix in PLAYLIST_FORMATS
        if is_playlist or path.suffix not in MAP_FORMATS:
            self._create_exporter(rows, OutputWriter(), ordered).write_outputs([path])
            return
        row_array = np.array(rows) if rows else None
        export_map(self._cache, self.snapshot, path, OutputWriter(), rows=row_array, audio=audio)

    def list_page_columns(self) -> list[str]:
        """Return the names of the columns that an exported page includes by default."""
        return list_page_columns(self._cache, self.snapshot)

    def copy_items(self, rows: Sequence[int], directory: str, *, numbered: bool = False) -> Path:
        """Copy the audio of ``rows`` into ``directory``, and return its resolved path.

        ``directory`` must be absolute or start with "~". ``numbered`` keeps the order in the names.
        """
        if not os.path.isabs(os.path.expanduser(directory)):
            requirement = "a full path, such as ~/Desktop/picks"
            raise InvalidParameterError("directory", directory, requirement)
        output_directory = Path(resolve_path(directory))
        writer = create_output_writer(self._cache.store)
        self._create_exporter(rows, writer, numbered).write_copies(output_directory)
        return output_directory

    def _create_exporter(
        self, rows: Sequence[int], writer: OutputWriter, numbered: bool
    ) -> PlaylistExporter:
        playlist = Playlist(self._cache, self.snapshot, rows)
        return PlaylistExporter(playlist, writer, numbered=numbered)
