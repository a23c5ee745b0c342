"""The command that fits a rule to a tree."""

from typing import Annotated

import typer

import irnet
from irnet.cli.model import GivenModelOptions, Root
from irnet.cli.options import Seed, Workers
from irnet.cli.output import Emit
from irnet.cli.reading import Reading
from irnet.model import Model


def fit(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A graph file, or - for standard input.")
    ],
    emit: Emit,
    given: GivenModelOptions,
    reading: Reading,
    root: Root = None,
    order: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN|rows|names",
            help="The order of arrival: by a column of times, by row, or by the nodes' names.",
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Fit one r to the trees that this column tells apart."),
    ] = None,
    date_order: Annotated[
        str | None,
        typer.Option(metavar="dmy|mdy|ymd", help="How to read a date such as 01/02/2024."),
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Skip the groups that cannot be fitted.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Rank the standard models, and check the best one.")
    ] = False,
    effort: Annotated[
        float, typer.Option(metavar="X", help="Sample X times as much, for smaller errors.")
    ] = 1,
    seed: Seed = None,
    workers: Workers = None,
) -> None:
    """Find the likeliest r for a tree or a forest, and which node came first.

    With --redirect, r is held at that value.
    """
    emit(
        irnet.fit(
            file, model=Model(**given), redirect=given.get("redirect"), root=root, order=order,
            by=by, date_order=date_order, skip_invalid=skip_invalid, compare=compare,
            effort=effort, rng=seed, workers=workers, **reading,
        )
    )  # fmt: skip


COMMANDS = {"fit": fit}
