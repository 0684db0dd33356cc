"""The settings from which a map is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.embed.method import MethodConfig
lazy from sonomap.build_options import BuildOptions, Scope, select_options

TABLE_SPACE = "table"


@dataclass(frozen=True)
class MapConfig:
    analysis: AnalysisConfig | None = None
    """None for a table."""
    method: MethodConfig = field(default_factory=MethodConfig)
    weights: Mapping[str, float] = field(default_factory=dict)
    """The weight of each feature group whose weight is not 1."""
    layer: str | None = None
    """A layer of the stored ``network``; or, if that is None, a group of the features."""
    network: str | None = None

    @property
    def space(self) -> str:
        """The name under which the items and their vectors are stored."""
        return self.analysis.name if self.analysis else TABLE_SPACE

    @property
    def name(self) -> str:
        """Such as ``timbre-tsne``, ``dupont-3s-pca`` or, for a table, ``isomap-supervised``."""
        if self.layer:
            return self.layer
        prefix = f"{self.space}-" if self.analysis else ""
        suffix = "-supervised" if self.method.supervised else ""
        return f"{prefix}{self.method.name}{suffix}"

    def apply_options(self, options: BuildOptions) -> Self:
        """Return a copy with the normalized ``options`` in place of its own settings."""
        analysis = self.analysis and _apply_analysis_options(self.analysis, options)
        method = self.method
        if (method_name := options.get("method")) and method_name != method.name:
            method = MethodConfig(method_name, method.seed)
        method = replace(method, **select_options(options, Scope.METHOD))

        weights = dict(self.weights)
        if analysis and self.analysis and analysis.features != self.analysis.features:
            weights.clear()  # each feature set has its own groups
        weights.update(options.get("weights") or {})
        weights = {name: weight for name, weight in weights.items() if weight != 1}
        return replace(self, analysis=analysis, method=method, weights=weights)


def _apply_analysis_options(analysis: AnalysisConfig, options: BuildOptions) -> AnalysisConfig:
    changes: dict[str, Any] = {
        name: value for name, value in options.items() if name in ("features", "slice", "hop")
    }
    if "slice" in changes:
        changes.setdefault("hop", None)
        if changes["slice"] == "none":
            changes["slice"] = None
    return replace(analysis, **changes)
