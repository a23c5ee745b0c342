"""The Monte Carlo commands: grow, simulate, tail and show."""

from pathlib import Path
from typing import Annotated

import typer

import irnet
from irnet.cli.exact import Size
from irnet.cli.model import GivenModelOptions, ModelOptions, swept_models
from irnet.cli.options import Seed
from irnet.cli.output import Emit
from irnet.cli.running import Running
from irnet.errors import notify
from irnet.families import parse_family
from irnet.io.formats import GRAPH_FORMATS
from irnet.model.observables import NAMES
lazy from irnet.io.writing import check_destination
lazy from irnet.support.seeds import seed_from


def grow(
    size: Size,
    model: ModelOptions,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write to this file, not to standard output."
        ),
    ] = "-",
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help=f"{', '.join(GRAPH_FORMATS)}. By default, what the -o suffix implies.",
        ),
    ] = None,
    seed: Seed = None,
) -> None:
    """Grow one network of N nodes, and write it as a graph file."""
    check_destination(output, format, model.checked_size(size))
    used = seed_from(seed)
    irnet.write_graph(irnet.grow(size, model=model, output="network", rng=used), output, format)
    if seed is None:
        notify(f"--seed {used} grows this network again")


def simulate(
    sizes: Annotated[
        list[str],
        typer.Argument(metavar="N...", help="Sizes at which each network is measured as it grows."),
    ],
    emit: Emit,
    given: GivenModelOptions,
    running: Running,
    runs: Annotated[str, typer.Option("--runs", metavar="R", help="Networks to grow.")] = "1000",
    observable: Annotated[
        list[str] | None,
        typer.Option(
            "--observable",
            metavar="O",
            help=f"{', '.join(NAMES)}. Repeat for more; nucleus by default.",
        ),
    ] = None,
    family: Annotated[
        list[str] | None,
        typer.Option(
            "--family", metavar="F", help="Give the frequency of this family, such as star."
        ),
    ] = None,
    histogram: Annotated[
        list[str] | None,
        typer.Option(
            "--histogram",
            metavar="H",
            help="degrees, distances, or an observable; a ranked degree is scaled by N.",
        ),
    ] = None,
    bins: Annotated[
        str,
        typer.Option(
            "--bins", metavar="B", help="Bins for a ranked degree or a fractional observable."
        ),
    ] = "50",
    classes: Annotated[
        bool, typer.Option("--classes", help="Give the frequency of each class.")
    ] = False,
    values: Annotated[bool, typer.Option("--values", help="List every run's values.")] = False,
    sampler: Annotated[
        str | None,
        typer.Option(
            "--sampler",
            metavar="NAME",
            help="A sampler, such as node-by-node; by default the fastest.",
        ),
    ] = None,
) -> None:
    """Estimate means with errors, over many networks. --redirect 0,0.5,1 is a sweep."""
    implied = parse_family(family[0], links=given.get("links")).options if family else {}
    models = swept_models(implied | given)
    result = irnet.simulate(
        sizes,
        runs=runs,
        model=models if len(models) > 1 else models[0],
        observables=observable or (),
        families=family or (),
        histograms=histogram or (),
        bins=bins,
        classes=classes,
        keep_values=values,
        sampler=sampler,
        **running,
    )
    emit(result)
    if result.partial:
        raise KeyboardInterrupt


def tail(
    size: Size,
    max_degree: Annotated[
        str, typer.Option("--max-degree", metavar="K", help="The largest degree allowed.")
    ],
    emit: Emit,
    model: ModelOptions,
    running: Running,
    runs: Annotated[
        str | None,
        typer.Option(
            "--runs",
            metavar="R",
            help="Independent estimates to average; by default enough for ±0.03 in ln P, or "
            "else about half a minute's work.",
        ),
    ] = None,
) -> None:
    """Estimate the probability that no degree exceeds K, however small it is."""
    result = irnet.tail(size, max_degree, model=model, runs=runs, **running)
    emit(result)
    if result.partial:
        raise KeyboardInterrupt


def show_checkpoint(
    checkpoint: Annotated[
        Path,
        typer.Argument(
            metavar="CHECKPOINT", help="The --checkpoint file of simulate, tail or exponent."
        ),
    ],
    emit: Emit,
) -> None:
    """Print the result of a checkpoint's finished runs, without running anything."""
    emit(irnet.load_checkpoint(checkpoint))


COMMANDS = {"grow": grow, "simulate": simulate, "tail": tail, "show": show_checkpoint}
