"""The options that say where a result goes, and in which format."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from irnet.cli.options import Group
from irnet.errors import notify
from irnet.io.formats import ATTRIBUTE_FORMATS
from irnet.results.result import FORMATS, PREVIEW_ROWS, Result, choose_format
from irnet.support.atomic import check_writable
from irnet.support.input_guard import is_input

LONGEST_TERMINAL_TABLE = 1000

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
]


def _emitter_of(formats: tuple[str, ...]) -> Group:
    choice = typer.Option(
        metavar="|".join(formats), help="By default table, or what the -o suffix implies."
    )

    def emitter(
        format: Annotated[str | None, choice] = None, output: Output = None
    ) -> Callable[[Result], None]:
        chosen = choose_format(format, output, formats)
        if output is None or str(output) == "-":
            return lambda result: _print(result, chosen)
        check_writable(output)
        return lambda result: _save(result, output, chosen)

    return Group(emitter)


def _save(result: Result, output: Path, format: str) -> None:
    if getattr(result, "partial", False) and output.is_file():
        earlier = output
        while output == earlier or is_input(output):
            output = output.with_name(f"partial-{output.name}")
        notify(f"{earlier} is left as it was, and the partial result is in {output}")
    result.save(output, format)


def _print(result: Result, format: str) -> None:
    if format in ATTRIBUTE_FORMATS:
        result.save("-", format)
        return
    floods_terminal = sys.stdout.isatty() and any(
        table.length > LONGEST_TERMINAL_TABLE for table in result.report().tables
    )
    result.write(sys.stdout, format, rows=PREVIEW_ROWS if floods_terminal else None)


Emit = Annotated[Callable[[Result], None], _emitter_of(FORMATS)]
EmitNetwork = Annotated[Callable[[Result], None], _emitter_of(FORMATS + ATTRIBUTE_FORMATS)]
"""For a result with `Result.to_network`, which may also be written as a graph file."""
