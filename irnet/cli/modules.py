"""The command that finds the modules of a network."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

import irnet
from irnet.cli.options import Group
from irnet.cli.output import EmitNetwork
from irnet.cli.reading import WeightedReading
from irnet.errors import InputError, option

ModuleCount = Annotated[
    str | None,
    typer.Option("-k", metavar="K", help="The number of modules; by default it is chosen."),
]
Method = Annotated[
    str | None,
    typer.Option(
        metavar="M",
        help="blocks: the groups of a block model. macrohubs: one module to each macrohub. By "
        "default, whichever of those has more evidence. phi: the best Φ found. published: Zhang's "
        "method. exact: the greatest Φ, up to 20 nodes.",
    ),
]
MinShare = Annotated[
    str | None,
    typer.Option(
        metavar="X",
        help="Give one module to each node whose degree is at least 4, and above this share of "
        "its component's nodes.",
    ),
]


def _build_finder(
    reading: WeightedReading,
    k: ModuleCount = None,
    method: Method = None,
    min_share: MinShare = None,
    negative: Annotated[
        str | None,
        typer.Option(metavar="drop|absolute", help="What to do with negative weights."),
    ] = None,
    expression: Annotated[
        bool, typer.Option("--expression", help="FILE is a table of genes by samples.")
    ] = False,
    correlation: Annotated[
        str | None,
        typer.Option(metavar="pearson|spearman", help="Expression: pearson by default."),
    ] = None,
    signed: Annotated[
        bool, typer.Option("--signed", help="Expression: link only genes that rise together.")
    ] = False,
    threshold: Annotated[
        str | None,
        typer.Option(metavar="R", help="Expression: the minimum correlation of a link."),
    ] = None,
    power: Annotated[
        str | None,
        typer.Option(metavar="B", help="Expression: a link weighs its correlation to this power."),
    ] = None,
    drop_columns: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Expression: columns to leave out, such as id,3:5. --columns lists those to use.",
        ),
    ] = None,
    name_column: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Expression: the column that names the rows, or none."),
    ] = None,
    transpose: Annotated[
        bool | None,
        typer.Option("--transpose/--no-transpose", help="Expression: whether rows are samples."),
    ] = None,
) -> Callable[[str], Any]:
    network_options = _omit_unset(min_share=min_share, negative=negative)
    expression_options = _omit_unset(
        correlation=correlation,
        signed=signed or None,
        threshold=threshold,
        power=power,
        drop_columns=drop_columns,
        name_column=name_column,
        transpose=transpose,
    )
    for keyword in network_options if expression else expression_options:
        relation = "does not go with" if expression else "needs"
        raise InputError(f"{option(keyword)} {relation} --expression")

    def find_in_file(file: str) -> Any:
        if expression:
            return irnet.coexpression(file, k, method=method, **reading, **expression_options)
        return irnet.find_modules(file, k, method=method, **reading, **network_options)

    return find_in_file


def _omit_unset(**settings: Any) -> dict[str, Any]:
    return {keyword: value for keyword, value in settings.items() if value is not None}


Finder = Annotated[Callable[[str], Any], Group(_build_finder)]
"""Reads a file, and returns its `Modules`."""


def modules(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A graph file, or - for standard input.")
    ],
    emit: EmitNetwork,
    find: Finder,
) -> None:
    """Find the modules of a network, or of genes from their expression, and their hierarchy."""
    emit(find(file))


COMMANDS = {"modules": modules}
