"""Run the evaluation of Dupont, Ravet, Picard-Limpens and Frisson (2013) on any collection."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Floats, Indices
from sonomap.embed.embedding import embed_new_rows, fit_embedding
from sonomap.embed.hda import check_hda_size
from sonomap.embed.method import MethodConfig
from sonomap.metrics import Score, knn_error, trustworthiness
from sonomap.metrics.classes import draw_label_splits, encode_groups, find_misclassified
from sonomap.metrics.neighborhoods import score_embeddings
from sonomap.metrics.score import DEFAULT_SAMPLE_SIZE
from sonomap.neighbors.class_limit import count_classes
from sonomap.runtime.progress import track_progress

type Scores = dict[str, Any]
"""A part of ``scores.json``, whose keys are documented."""
type _Rows = NDArray[np.intp]

METHODS = ("pca", "isomap", "tsne")
HELD_OUT_METHODS = ("pca", "tsne", "parametric")
LABELED_FRACTIONS = tuple(tenth / 10 for tenth in range(1, 11))
NEIGHBORHOOD_SIZES = (10, 20, 50, 100, 200, 500, 1000)
DIMENSIONS = (2, 3, 10)
SUPERVISED_LABELED_FRACTIONS = (0.1, 0.3, 0.5, 0.8)
SUPERVISED_DRAW_COUNT = 3
MAX_EXACT_ROWS = 10_000
"""A study computes many scores, so it samples at a smaller size than a single score does."""
MAX_REFIT_ROWS = 20_000
"""Parts that fit many embeddings, or ten dimensions, run on a random sample of this size."""

_LARGE_STUDY_DRAW_COUNT = 3
_VOTING_NEIGHBOR_COUNT = 5
_FOLD_COUNT = 5
"""One of this many equal parts of the groups is held out."""


@dataclass(frozen=True)
class Study:
    features: Floats
    """(items, features): the original space."""
    classes: Indices
    """(items,): class codes from 0, or -1 for an unlabeled item."""
    groups: Column | None = None
    """(items,): no item is classified by another of its own group."""
    draws: int = 10
    """The number of random draws of the labeled items, for each fraction."""
    seed: int = 0
    layouts: Mapping[str, Callable[[Floats, int], Floats]] = field(default_factory=dict)
    """Replacements for methods, by name. Each takes the features and a dimension count."""

    @property
    def has_labels(self) -> bool:
        return count_classes(self.classes) > 1 and not self._has_identifier_labels

    @property
    def _labeled_count(self) -> int:
        return int((self.classes >= 0).sum())

    @property
    def _has_identifier_labels(self) -> bool:
        """Whether all labels are distinct, in which case every classifier has an error of 1."""
        return 1 < count_classes(self.classes) == self._labeled_count

    @property
    def _score_sample_size(self) -> int | None:
        return DEFAULT_SAMPLE_SIZE if len(self.features) > MAX_EXACT_ROWS else None

    def check_supervised(self) -> None:
        """Raise if a supervised method would exceed its class limit. HDA's is the lowest."""
        check_hda_size(count_classes(self.classes), *self.features.shape)

    def draw_subsample(self) -> Self:
        """Return the study of at most ``MAX_REFIT_ROWS`` random items."""
        if len(self.features) <= MAX_REFIT_ROWS:
            return self
        rng = np.random.default_rng(self.seed)
        rows = np.sort(rng.choice(len(self.features), MAX_REFIT_ROWS, replace=False))
        return replace(
            self,
            features=self.features[rows],
            classes=self.classes[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def run(
        self, existing_maps: Mapping[str, Floats] | None = None
    ) -> tuple[Scores, dict[str, Floats]]:
        """Return the scores and the map of each of ``METHODS``, reusing ``existing_maps``."""
        existing_maps = existing_maps or {}
        maps = {
            method: existing_maps[method] if method in existing_maps else self._fit_map(method)
            for method in METHODS
        }
        curves = self._score_neighborhoods(list(maps.values()), NEIGHBORHOOD_SIZES)
        scores: Scores = {
            "items": len(self.features),
            "labelled": self._labeled_count,
            "notes": self._list_notes(),
            "neighborhoods": dict(zip(maps, curves, strict=True)),
        }
        if self.has_labels:
            scores["knn_error"] = self._compute_error_curves({"original": self.features, **maps})
        sample = self.draw_subsample()
        scores["dimensions"] = sample._compare_dimensions(maps if sample is self else {})
        return scores, maps

    def evaluate_supervised(self) -> Scores:
        """Return each supervised method's error curve, scored on items whose labels it lacked."""
        self.check_supervised()
        configs = {
            "lda": MethodConfig("lda"),
            "hda": MethodConfig("hda"),
            "isomap-supervised": MethodConfig("isomap", self.seed, supervised=True),
            "tsne-supervised": MethodConfig("tsne", self.seed, supervised=True),
        }
        curves: Scores = {name: [] for name in configs}
        total_draws = len(SUPERVISED_LABELED_FRACTIONS) * SUPERVISED_DRAW_COUNT
        with track_progress("Supervised layouts", total_draws, "draws") as advance:
            for fraction in SUPERVISED_LABELED_FRACTIONS:
                errors: dict[str, list[float]] = {name: [] for name in configs}
                for train_rows, test_rows in self._draw_supervised_splits(fraction):
                    train_classes = np.full_like(self.classes, -1)
                    train_classes[train_rows] = self.classes[train_rows]
                    if len(np.unique(self.classes[train_rows])) > 1:
                        for name, config in configs.items():
                            embedding = fit_embedding(self.features, config, classes=train_classes)
                            error = self._compute_test_error(
                                embedding.positions, train_rows, test_rows
                            )
                            errors[name].append(error)
                    advance(1)
                for name, draw_errors in errors.items():
                    if draw_errors:
                        score = Score.from_observations(draw_errors, is_sampled=True)
                        curves[name].append(
                            {"labelled": fraction} | _serialize_score(score, "error")
                        )
        return curves

    def evaluate_held_out(self) -> Scores:
        """Fit each map without a fifth of the groups, then embed and score those items."""
        item_count = len(self.classes)
        _, group_codes = np.unique(encode_groups(self.groups, item_count), return_inverse=True)
        group_count = group_codes.max() + 1
        group_ranks = np.random.default_rng(self.seed).permutation(group_count)
        is_held_out = group_ranks[group_codes] < max(1, group_count // _FOLD_COUNT)
        train_features = self.features[~is_held_out]
        train_rows = np.flatnonzero(~is_held_out & (self.classes >= 0))
        test_rows = np.flatnonzero(is_held_out & (self.classes >= 0))
        k = min(NEIGHBORHOOD_SIZES[0], self._max_neighborhood_size)

        scores: Scores = {}
        for method in HELD_OUT_METHODS:
            config = MethodConfig(method, self.seed)
            embedding = fit_embedding(train_features, config)
            xy = np.empty((item_count, 2), np.float32)
            xy[~is_held_out] = embedding.positions
            xy[is_held_out] = embed_new_rows(
                config, embedding, train_features, self.features[is_held_out]
            )
            item_scores = trustworthiness(self.features, xy, n_neighbors=k, per_point=True)
            scores[method] = {
                "items": int(is_held_out.sum()),
                "k": k,
                "trustworthiness": float(item_scores[is_held_out].mean()),
            }
            if self.has_labels and len(train_rows) and len(test_rows):
                scores[method]["error"] = self._compute_test_error(xy, train_rows, test_rows)
        return scores

    def compute_summary(self) -> Scores:
        """Return the scores by which feature sets are compared."""
        (scores,) = self._summarize_maps([self._fit_map("tsne")])
        if self.has_labels:
            scores["original_error"] = float(self._compute_knn_error(self.features, 1.0))
        return scores | {"columns": self.features.shape[1]}

    @property
    def _max_neighborhood_size(self) -> int:
        """Trustworthiness and continuity are defined for k below half of the item count."""
        return (len(self.features) - 1) // 2

    def _fit_map(self, method: str, dimension_count: int = 2) -> Floats:
        if method in self.layouts:
            return self.layouts[method](self.features, dimension_count)
        config = MethodConfig(method, self.seed)
        return fit_embedding(self.features, config, dimension_count=dimension_count).positions

    def _list_notes(self) -> list[str]:
        notes = []
        if self._score_sample_size:
            notes.append(
                f"Each score is of {self._score_sample_size:,} random items, compared with all the "
                "others, and has its 95% interval."
            )
        if self._has_identifier_labels:
            notes.append(
                "No two items have the same label, so classification errors are omitted. "
                "Use labels that are categories, not identifiers."
            )
        if len(self.features) > MAX_REFIT_ROWS:
            notes.append(
                "Dimensions, supervised layouts and unseen items are studied on "
                f"{MAX_REFIT_ROWS:,} random items."
            )
        return notes

    def _compute_error_curves(self, spaces: Mapping[str, Floats]) -> Scores:
        curves: Scores = {name: [] for name in spaces}
        with track_progress("Classifying", len(spaces), "spaces") as advance:
            for name, space in spaces.items():
                for fraction in LABELED_FRACTIONS:
                    score = self._compute_knn_error(space, fraction)
                    curves[name].append({"labelled": fraction} | _serialize_score(score, "error"))
                advance(1)
        return curves

    def _compare_dimensions(self, planar_maps: Mapping[str, Floats]) -> Scores:
        """Score each method in each of ``DIMENSIONS``, reusing the 2-D ``planar_maps``."""
        maps = []
        for method in METHODS:
            for dimension_count in DIMENSIONS:
                if dimension_count == 2 and method in planar_maps:
                    maps.append(planar_maps[method])
                else:
                    maps.append(self._fit_map(method, dimension_count))
        summaries = iter(self._summarize_maps(maps))  # one call shares the original space's ranks
        return {method: [next(summaries) for _ in DIMENSIONS] for method in METHODS}

    def _draw_supervised_splits(self, labeled_fraction: float) -> Iterator[tuple[_Rows, _Rows]]:
        """Yield (training rows, test rows). No group has items in both."""
        rng = np.random.default_rng(self.seed)
        group_codes = encode_groups(self.groups, len(self.classes))
        splits = draw_label_splits(self.classes, labeled_fraction, SUPERVISED_DRAW_COUNT, rng)
        for train_rows, test_rows in splits:
            if self.groups is not None:
                test_groups = rng.permutation(np.unique(group_codes[test_rows]))
                test_groups = test_groups[: max(1, len(test_groups) // _FOLD_COUNT)]
                train_rows = train_rows[~np.isin(group_codes[train_rows], test_groups)]
                test_rows = test_rows[np.isin(group_codes[test_rows], test_groups)]
            yield train_rows, test_rows

    def _score_neighborhoods(
        self, maps: Sequence[Floats], requested_sizes: Sequence[int]
    ) -> list[list[Scores]]:
        """Return each map's trustworthiness and continuity at each valid neighborhood size."""
        max_size = self._max_neighborhood_size
        if not max_size:
            return [[] for _ in maps]
        sizes = [size for size in requested_sizes if size <= max_size] or [max_size]
        map_scores = score_embeddings(
            self.features, maps, sizes, sample=self._score_sample_size, seed=self.seed
        )
        return [
            [
                {"k": size}
                | _serialize_score(trust, "trustworthiness")
                | _serialize_score(continuity, "continuity")
                for size, trust, continuity in zip(sizes, *curves, strict=True)
            ]
            for curves in map_scores
        ]

    def _compute_knn_error(self, space: Floats, labeled_fraction: float) -> Score:
        draw_count = self.draws
        if len(space) > MAX_REFIT_ROWS:
            draw_count = min(draw_count, _LARGE_STUDY_DRAW_COUNT)
        return knn_error(
            space,
            self.classes,
            labelled=labeled_fraction,
            draws=draw_count,
            groups=self.groups,
            sample=self._score_sample_size,
            random_state=self.seed,
        )

    def _compute_test_error(self, xy: Floats, train_rows: _Rows, test_rows: _Rows) -> float:
        is_misclassified = find_misclassified(
            xy, self.classes, train_rows, test_rows, _VOTING_NEIGHBOR_COUNT
        )
        return float(is_misclassified.mean())

    def _summarize_maps(self, maps: Sequence[Floats]) -> list[Scores]:
        """Return each map's scores at the smallest neighborhood size, and two of its errors."""
        summaries = []
        curves = self._score_neighborhoods(maps, NEIGHBORHOOD_SIZES[:1])
        for xy, curve in zip(maps, curves, strict=True):
            summary: Scores = {"dimensions": xy.shape[1]}
            if curve:
                summary |= curve[0]
            if self.has_labels:
                summary["error_10_percent"] = float(self._compute_knn_error(xy, 0.1))
                summary["error"] = float(self._compute_knn_error(xy, 1.0))
            summaries.append(summary)
        return summaries


def _serialize_score(score: Score, key: str) -> Scores:
    entry: Scores = {key: float(score)}
    if score.interval:
        entry[f"{key}_interval"] = list(score.interval)
    return entry
