"""The command that estimates the nucleus exponent."""

from typing import Annotated, Any

import typer

import irnet
from irnet.cli.model import GivenModelOptions
from irnet.cli.output import Emit
from irnet.cli.running import Running
from irnet.errors import InputError, option
from irnet.model import Model
from irnet.results.result import Result


def estimate_exponent(
    emit: Emit,
    model_options: GivenModelOptions,
    running: Running,
    seconds: Annotated[
        str | None,
        typer.Option(metavar="S", help="Wall-clock budget; by default 10 for each model."),
    ] = None,
    runs: Annotated[
        str | None,
        typer.Option(metavar="R", help="Fix the work instead, so that a seed fixes the digits."),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="N", help="Grow each network to N nodes.")
    ] = None,
    table: Annotated[
        bool, typer.Option("--table", help="The paper's table: 1 to 4 links, under both rules.")
    ] = False,
    prove: Annotated[
        bool, typer.Option("--prove", help="Prove bounds on the exponent of IR, with no sampling.")
    ] = False,
    width: Annotated[
        str | None, typer.Option(metavar="W", help="With --prove: the widest interval to accept.")
    ] = None,
) -> None:
    """Estimate the exponent with which the nucleus grows, or prove bounds on it."""
    options = {"seconds": seconds, "runs": runs, "size": size, **running}
    if prove:
        emit(_proved(Model(**model_options), width, table=table or None, **options))
        return
    if width is not None:
        raise InputError("--width applies only with --prove")
    if table and model_options:
        raise InputError(f"--table chooses its own models: leave out --{next(iter(model_options))}")
    result = (
        irnet.exponent_table(**options)
        if table
        else irnet.exponent(model=Model(**model_options), **options)
    )
    emit(result)
    if result.partial:
        raise KeyboardInterrupt


def _proved(model: Model, width: str | None, workers: int | None = None, **others: Any) -> Result:
    if model != Model():
        raise InputError(f"--prove is for isotropic redirection from one edge, not for {model}")
    if unused := [keyword for keyword, value in others.items() if value is not None]:
        raise InputError(f"--prove samples nothing: leave out {option(unused[0])}")
    widths = {} if width is None else {"width": width}
    return irnet.exponent_bounds(**widths, workers=workers)


COMMANDS = {"exponent": estimate_exponent}
