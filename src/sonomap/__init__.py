"""Maps of sounds and tables, on which similar things lie together.

Names are imported when first used, so that no command waits for a library that it does not need.
"""

from sonomap.version import __version__
lazy from sonomap import metrics
lazy from sonomap.audio.pipeline.extract import extract
lazy from sonomap.dataset import Dataset
lazy from sonomap.embed.estimators.hda import HDA
lazy from sonomap.embed.estimators.isomap import Isomap
lazy from sonomap.embed.estimators.parametric import ParametricTSNE
lazy from sonomap.embed.estimators.sne import SNE
lazy from sonomap.embed.estimators.tsne import TSNE
lazy from sonomap.errors import SonomapError
lazy from sonomap.project.service import Project, build, map_network
lazy from sonomap.tables.read import read_table

__all__ = [
    "HDA",
    "SNE",
    "TSNE",
    "Dataset",
    "Isomap",
    "ParametricTSNE",
    "Project",
    "SonomapError",
    "__version__",
    "build",
    "extract",
    "map_network",
    "metrics",
    "read_table",
]
