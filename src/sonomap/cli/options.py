"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sonomap.build_options import OPTIONS
from sonomap.errors import InvalidParameterError


def create_option(metavar: str, help_text: str, *flags: str, minimum: int | None = None) -> Any:
    """Declare an option whose help does not show a default."""
    return Option(*flags, metavar=metavar or None, help=help_text, min=minimum, show_default=False)


def _reuse_build_option(name: str) -> Any:
    option = OPTIONS[name]
    return create_option(
        option.metavar, option.help, option.flag or f"--{name}", minimum=option.minimum
    )


def split_values(arguments: list[str] | None) -> list[str]:
    """Return the values of an option that may be repeated, or given a comma-separated list."""
    return [value for argument in arguments or [] for value in argument.split(",")]


def parse_weights(arguments: list[str] | None) -> dict[str, float] | None:
    weights = {}
    for assignment in split_values(arguments):
        group_name, _, weight = assignment.rpartition("=")
        try:
            weights[group_name.strip()] = float(weight)
        except ValueError:
            raise InvalidParameterError("weights", assignment, "written as rhythm=2") from None
    return weights or None


# Typer does not look through a `type` statement, so these aliases are assignments.
ProjectPath = Annotated[
    Path, Argument(metavar="PROJECT", help="A project folder, or the source it was built from.")
]
SourcePaths = Annotated[list[Path], Argument(metavar="SOURCE", help="Folders of audio, or tables.")]
ProjectDirectory = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where to keep the project; by default, in your data directory."),
]
MapName = Annotated[
    str | None, Option("--map", metavar="NAME", help="One of the maps that `status` lists.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace an existing file, unless it is a source.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="By default, a free one.", show_default=False)
]
Groups = Annotated[
    str | None, Option(metavar="COLUMN", help="Hold out together the items that share its value.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Weights = Annotated[list[str] | None, _reuse_build_option("weights")]
Jobs = Annotated[int | None, _reuse_build_option("jobs")]
Device = Annotated[str | None, _reuse_build_option("device")]
