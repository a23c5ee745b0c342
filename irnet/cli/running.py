"""The options that say where a Monte Carlo job runs, and from which seed."""

from pathlib import Path
from typing import Annotated, Any

import typer

from irnet.cli.options import Group, Seed, Workers
from irnet.support.input_guard import register_checkpoint


def _running(
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            "--checkpoint", metavar="FILE", help="Save progress to this file, and resume from it."
        ),
    ] = None,
) -> dict[str, Any]:
    if checkpoint is not None:
        register_checkpoint(checkpoint)
    return {"rng": seed, "workers": workers, "scheduler": scheduler, "checkpoint": checkpoint}


Running = Annotated[dict[str, Any], Group(_running)]
"""Keyword arguments for `open_runner`, and for the functions that call it."""
