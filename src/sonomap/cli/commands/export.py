from pathlib import Path
from typing import Annotated

from typer import Option

from sonomap.cli.options import Force, MapName, ProjectPath, create_option
lazy from sonomap.project import Project


def run_export(
    project: ProjectPath,
    output: Annotated[
        Path, create_option("FILE", ".csv, .parquet, .npz, .png, .svg or .html.", "--output", "-o")
    ],
    map: MapName = None,
    colour: Annotated[
        str | None,
        create_option("COLUMN", "What a picture is coloured by.", "--colour", "--color"),
    ] = None,
    audio: Annotated[
        bool, Option("--audio/--no-audio", help="Whether an .html page holds previews.")
    ] = True,
    columns: Annotated[
        list[str] | None,
        create_option("NAMES", "More columns for an .html page, by name or pattern."),
    ] = None,
    layers: Annotated[
        bool, Option("--layers", help="Every layer: side by side, or animated as .gif.")
    ] = False,
    dictionary: Annotated[
        bool, Option("--dictionary", help="The dictionary that --features sparse learned.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a map as a table, arrays, a picture or a page."""
    opened_project = Project(project)
    if layers:
        path = opened_project.export_layers(output, colour=colour, force=force)
    elif dictionary:
        path = opened_project.export_dictionary(output, force=force)
    else:
        path = opened_project.export(
            output, map=map, colour=colour, audio=audio, columns=columns or (), force=force
        )
    print(path)
