"""The commands that give exact probabilities: enumerate, law and probability."""

from typing import Annotated

import typer

import irnet
from irnet.cli.model import GivenModelOptions, ModelOptions, Root
from irnet.cli.options import Seed, Workers
from irnet.cli.output import Emit
from irnet.cli.reading import Reading, ResultWithColumns
from irnet.errors import InputError
from irnet.model import Model
from irnet.model.observables import DEFINITIONS, NAMES
from irnet.results.result import Result
lazy from irnet.io.reading import read_network

_EXACT = [name for name in NAMES if DEFINITIONS[name.partition(":")[0]].needs != "order"]

Size = Annotated[str, typer.Argument(metavar="N", help="The number of nodes.")]


def enumerate_classes(
    size: Size,
    emit: Emit,
    model: ModelOptions,
    all_sizes: Annotated[
        bool, typer.Option("--all-sizes", help="Every size from the starting graph up to N.")
    ] = False,
    top: Annotated[
        str | None, typer.Option(metavar="K", help="Only the K likeliest classes of each size.")
    ] = None,
    workers: Workers = None,
) -> None:
    """List every class of N nodes with its exact probability."""
    build = irnet.ensembles if all_sizes else irnet.ensemble
    emit(build(size, model=model, top=top, workers=workers))


def law(
    size: Size,
    observables: Annotated[
        list[str],
        typer.Argument(
            metavar="OBSERVABLE...", help=f"{', '.join(_EXACT)}. Several give their joint law."
        ),
    ],
    emit: Emit,
    model: ModelOptions,
    workers: Workers = None,
) -> None:
    """Give the exact distribution, mean and variance of an observable."""
    if len(observables) == 1:
        emit(irnet.law(size, observables[0], model=model, workers=workers))
    else:
        emit(irnet.joint_law(size, observables, model=model, workers=workers))


def probability(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A graph file, or - for standard input.")
    ],
    emit: Emit,
    given: GivenModelOptions,
    reading: Reading,
    root: Root = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Give ln P with an error, for a large tree.")
    ] = False,
    seed: Seed = None,
    workers: Workers = None,
) -> None:
    """Give the exact probability of growing a given graph."""
    if seed is not None and not estimate:
        raise InputError("--seed applies only with --estimate")
    if "start" in given and reading.keys() - {"format", "encoding", "weights"}:
        raise InputError(
            "an edge list's options would apply to FILE and to --start alike; "
            "save both files so that they need none, with a header such as source,target"
        )
    model = Model(**given)
    network = read_network(file, directed=model.directed and root is None, **reading)
    graph = network.to_networkx()
    result: Result
    if estimate:
        result = irnet.estimate_probability(
            graph, model=model, root=root, rng=seed, workers=workers
        )
    else:
        result = irnet.probability(graph, model=model, root=root)
    emit(ResultWithColumns(result, network.used_columns))


COMMANDS = {"enumerate": enumerate_classes, "law": law, "probability": probability}
