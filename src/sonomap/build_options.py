"""The options of a build, declared once.

The Python keywords, the command line, the HTTP schema, the page's form and a map's stored
settings all derive from ``BuildOptions``. This module is imported by ``sonomap --help``, so it
must not import NumPy.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, Any, TypedDict, get_args

from sonomap.audio.features import FEATURE_SETS
from sonomap.embed.method import METHOD_NAMES, MethodConfig
from sonomap.paths import AnyPath


class Scope(StrEnum):
    """What an option configures."""

    AUDIO = "audio"
    """The files to analyze and their features. It does not apply to a table."""
    METHOD = "method"
    """The field of ``MethodConfig`` with the same name. It is stored with the map."""
    MAP = "map"
    TABLE = "table"
    """The keyword of ``read_table`` with the same name. It does not apply to audio."""
    EXECUTION = "execution"
    """The keyword of ``ExecutionConfig.override``. It is not stored, and the page cannot set it."""


@dataclass(frozen=True)
class Option:
    scope: Scope
    label: str
    """Its name on the page."""
    help: str
    metavar: str = ""
    flag: str = ""
    """Its spelling on the command line, if that is not its name."""
    default: object = None
    """What a new project uses, where that is a fixed value."""
    choices: Sequence[str] = ()
    minimum: int | None = None
    """The lowest value that the command line accepts."""
    methods: Sequence[str] = ()
    """The methods that it affects, if not all."""
    storage_key: str = ""
    """For ``Scope.METHOD``, its key in a map's stored settings. It must never change."""
    name: str = ""
    value_type: Any = None
    """``name`` and ``value_type``, which includes None, are filled in from the declaration."""


class BuildOptions(TypedDict, total=False):
    """The keywords of ``sonomap.build``. None, or leaving one out, keeps the last value."""

    features: Annotated[
        str | None,
        Option(
            Scope.AUDIO,
            "Features",
            f"{', '.join(FEATURE_SETS)}, or hf:NAME.",
            "NAME",
            default="timbre",
            choices=tuple(FEATURE_SETS),
        ),
    ]
    slice: Annotated[
        float | str | None,
        Option(Scope.AUDIO, "Slices", "Make each piece of a file an item.", "SECONDS|onsets|none"),
    ]
    hop: Annotated[float | None, Option(Scope.AUDIO, "Hop", "The step between slices.", "SECONDS")]
    exclude: Annotated[
        Sequence[str] | None,
        Option(Scope.AUDIO, "Exclude", "Leave out matching files and folders.", "PATTERN"),
    ]
    forget: Annotated[
        Sequence[str] | None,
        Option(Scope.AUDIO, "Forget a source", "Stop watching one of the sources.", "SOURCE"),
    ]
    method: Annotated[
        str | None,
        Option(
            Scope.MAP,
            "Method",
            f"{', '.join(METHOD_NAMES)}.",
            "NAME",
            default=MethodConfig.name,
            choices=METHOD_NAMES,
        ),
    ]
    supervised: Annotated[
        bool | None,
        Option(
            Scope.METHOD,
            "Supervised",
            "Let labels shape the map.",
            flag="--supervised/--unsupervised",
            default=MethodConfig.supervised,
            methods=("tsne", "isomap", "parametric"),
            storage_key="supervised",
        ),
    ]
    seed: Annotated[
        int | None,
        Option(
            Scope.METHOD,
            "Seed",
            "The same seed gives the same map.",
            "N",
            default=MethodConfig.seed,
            storage_key="seed",
        ),
    ]
    perplexity: Annotated[
        float | None,
        Option(
            Scope.METHOD,
            "Perplexity",
            "The size of a neighbourhood in t-SNE and SNE.",
            "N",
            default=MethodConfig.perplexity,
            methods=("tsne", "sne", "parametric"),
            storage_key="perplexity",
        ),
    ]
    iterations: Annotated[
        int | None,
        Option(
            Scope.METHOD,
            "Iterations",
            "Steps of t-SNE and SNE.",
            "N",
            methods=("tsne", "sne", "parametric"),
            storage_key="iterations",
        ),
    ]
    neighbors: Annotated[
        int | None,
        Option(
            Scope.METHOD,
            "Neighbours",
            "Neighbours in Isomap's graph.",
            "N",
            default=MethodConfig.neighbors,
            methods=("isomap",),
            storage_key="neighbors",
        ),
    ]
    landmarks: Annotated[
        int | None,
        Option(
            Scope.METHOD,
            "Landmarks",
            "Landmarks of Isomap and MDS.",
            "N",
            methods=("isomap", "mds"),
            storage_key="landmarks",
        ),
    ]
    weights: Annotated[
        Mapping[str, float] | None,
        Option(
            Scope.MAP,
            "Weights",
            "Weigh a group of features, such as rhythm=2.",
            "GROUP=W",
            flag="--weight",
        ),
    ]
    labels: Annotated[
        AnyPath | None,
        Option(
            Scope.MAP,
            "Labels from",
            "Where labels come from; a tag is a column.",
            "folders|FILE|COLUMN",
        ),
    ]
    relayout: Annotated[
        bool | None,
        Option(Scope.MAP, "Lay out again", "Lay the map out again, keeping the old one."),
    ]
    columns: Annotated[
        Sequence[str] | None,
        Option(Scope.TABLE, "Columns", "Tables: the features, by name or pattern.", "NAMES"),
    ]
    drop: Annotated[
        Sequence[str] | None,
        Option(Scope.TABLE, "Drop", "Tables: columns that are not features.", "NAMES"),
    ]
    id_column: Annotated[
        str | None,
        Option(
            Scope.TABLE, "Id column", "Tables: the column that names rows.", "COLUMN", flag="--id"
        ),
    ]
    scale: Annotated[
        str | None,
        Option(
            Scope.TABLE,
            "Scale",
            "Tables: whether to standardise columns.",
            "auto|standard|none",
            default="auto",
            choices=("auto", "standard", "none"),
        ),
    ]
    decimal: Annotated[
        str | None,
        Option(Scope.TABLE, "Decimal mark", "Tables: the decimal mark.", ".|,", choices=(".", ",")),
    ]
    header: Annotated[
        bool | None,
        Option(
            Scope.TABLE,
            "Header",
            "Tables: whether the first row names columns.",
            flag="--header/--no-header",
        ),
    ]
    jobs: Annotated[
        int | None,
        Option(Scope.EXECUTION, "Cores", "Cores to use; by default, all.", "N", minimum=1),
    ]
    scheduler: Annotated[
        str | None, Option(Scope.EXECUTION, "Scheduler", "Analyse on this Dask cluster.", "ADDRESS")
    ]
    device: Annotated[
        str | None, Option(Scope.EXECUTION, "Device", "Where to compute.", "auto|cpu|cuda")
    ]


OPTIONS = frozendict(
    {
        name: replace(get_args(annotation)[1], name=name, value_type=get_args(annotation)[0])
        for name, annotation in BuildOptions.__annotations__.items()
    }
)


def normalize_options(options: Mapping[str, Any]) -> BuildOptions:
    """Drop each None, and wrap a string that stands for a list. An unknown name is an error."""
    normalized: Any = {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise TypeError(f"Unknown build option {name!r}: choose from {', '.join(OPTIONS)}.")
        if value is not None and OPTIONS[name].value_type == Sequence[str] | None:
            normalized[name] = [value] if isinstance(value, str) else list(value)
        elif value is not None:
            normalized[name] = value
    return normalized


def select_options(options: BuildOptions, scope: Scope) -> dict[str, Any]:
    return {name: value for name, value in options.items() if OPTIONS[name].scope is scope}
