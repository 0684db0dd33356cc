from pathlib import Path
from typing import Annotated

from typer import Option

from sonomap.cli.options import (
    Device,
    Force,
    Groups,
    Jobs,
    MapName,
    ProjectPath,
    Seed,
    create_option,
    split_values,
)
lazy from sonomap.project import Project


def run_evaluate(
    project: ProjectPath,
    output: Annotated[
        Path,
        create_option("DIR", "For report.html, scores.json and the figures.", "--output", "-o"),
    ],
    map: MapName = None,
    groups: Groups = None,
    supervised: Annotated[
        bool, Option("--supervised", help="Add LDA, HDA, S-Isomap and supervised t-SNE.")
    ] = False,
    parametric: Annotated[
        bool, Option("--parametric", help="Add scores on items that a map never saw.")
    ] = False,
    features: Annotated[
        list[str] | None, create_option("NAME", "Compare with this feature set.")
    ] = None,
    draws: Annotated[
        int, Option(min=1, metavar="N", help="Random draws at each share of labels.")
    ] = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Compare PCA, Isomap and t-SNE, and write a report."""
    Project(project).evaluate(
        output,
        map=map,
        groups=groups,
        supervised=supervised,
        parametric=parametric,
        features=split_values(features),
        draws=draws,
        seed=seed,
        jobs=jobs,
        device=device,
        force=force,
    )
    print(output / "report.html")
