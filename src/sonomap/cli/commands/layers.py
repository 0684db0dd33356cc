from typing import Annotated

from typer import Option

from sonomap.cli.options import (
    AsJson,
    Device,
    Groups,
    Jobs,
    MapName,
    ProjectPath,
    Seed,
    create_option,
)
from sonomap.cli.output import print_json
from sonomap.errors import InvalidParameterError
from sonomap.runtime.progress import log_message
lazy from sonomap.project import Project

_HEADER = "layer     width  map error  layer error  separation  on training items"
_SCORE_FORMATS = frozendict(
    map_error="11.1%", error="13.1%", separation="12.3f", training_separation="19.3f"
)


def run_layers(
    project: ProjectPath,
    depth: Annotated[int | None, create_option("N", "Hidden layers; 2.")] = None,
    widths: Annotated[
        str | None, create_option("N,N,...", "Their sizes; 512,256,128 and so on.")
    ] = None,
    epochs: Annotated[int, Option(min=1, metavar="N", help="The most to train for.")] = 60,
    supervised: Annotated[
        bool,
        Option("--supervised/--unsupervised", help="Fine-tune on the labels, if there are any."),
    ] = True,
    groups: Groups = None,
    seed: Seed = 0,
    map: MapName = None,
    jobs: Jobs = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Train a network on the features, and map each layer.

    With --features hf:NAME, and no depth or widths, it maps that model's own layers.
    """
    layer_widths = _parse_widths(widths) if widths else None
    layer_scores = Project(project).layers(
        depth=depth,
        widths=layer_widths,
        epochs=epochs,
        supervised=supervised,
        groups=groups,
        seed=seed,
        map=map,
        jobs=jobs,
        device=device,
    )
    records = [vars(score) for score in layer_scores]
    if as_json:
        print_json(records)
        return
    print(_HEADER)
    for record in records:
        cells = [
            format(record[name], score_format)
            for name, score_format in _SCORE_FORMATS.items()
            if record[name] is not None
        ]
        print(f"{record['layer']:9}{record['width']:6}{''.join(cells)}")
    if layer_scores[0].error is None:
        log_message("There are no scores, because no held-out item has a label.")
    else:
        log_message("Scores are of held-out items.")


def _parse_widths(argument: str) -> list[int]:
    try:
        return [int(width) for width in argument.split(",")]
    except ValueError:
        raise InvalidParameterError("widths", argument, "written as 512,256") from None
