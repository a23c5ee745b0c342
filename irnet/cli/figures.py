"""The command that draws: figure."""

from pathlib import Path
from typing import Annotated, Any

import typer
lazy from matplotlib import pyplot

from irnet.cli.model import GivenModelOptions, Root
from irnet.cli.modules import Finder, Method, MinShare, ModuleCount
from irnet.cli.options import AllValues, Seed, Workers
from irnet.cli.reading import WeightedReading
from irnet.errors import InputError, notify, option
from irnet.families import parse_family
from irnet.model import Model
from irnet.support.seeds import seed_from
lazy from irnet.plot import recipes, saving

_FOR_FILES = ("negative", "expression")
"""The options of `Finder` that no recipe takes. Its others need --expression."""


def figure(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="realizations, network, max-degree, degrees, nucleus, families, hierarchy or fit.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A picture, or .csv for its data."),
    ],
    given: GivenModelOptions,
    reading: WeightedReading,
    find: Finder,
    values: AllValues,
    subjects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[N|FILE|FAMILY]...",
            help="Sizes; a graph file for network, hierarchy or fit; or the names of families.",
        ),
    ] = None,
    all_sizes: Annotated[
        bool, typer.Option("--all-sizes", help="realizations: every size up to N.")
    ] = False,
    top: Annotated[
        str | None, typer.Option(metavar="K", help="realizations: only the K likeliest.")
    ] = None,
    runs: Annotated[
        str | None, typer.Option(metavar="R", help="Networks to simulate; some seconds' worth.")
    ] = None,
    exact: Annotated[
        str | None, typer.Option(metavar="N", help="degrees, nucleus, families: enumerate to N.")
    ] = None,
    bins: Annotated[str | None, typer.Option(metavar="B", help="max-degree: the bins.")] = None,
    tail: Annotated[
        str | None,
        typer.Option(metavar="N", help="max-degree: the size for the rare values, or 0 for none."),
    ] = None,
    k: ModuleCount = None,
    method: Method = None,
    min_share: MinShare = None,
    names: Annotated[
        bool | None, typer.Option("--names/--no-names", help="network: write the nodes' names.")
    ] = None,
    root: Root = None,
    order: Annotated[
        str | None, typer.Option(metavar="COLUMN|rows|names", help="fit: the order of arrival.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="fit: what tells the trees apart.")
    ] = None,
    effort: Annotated[
        float | None, typer.Option(metavar="X", help="fit: sample X times as much.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Replace the title; '' leaves it out.")
    ] = None,
    dpi: Annotated[int, typer.Option(metavar="D", help="Dots per inch.")] = 200,
    seed: Seed = None,
    workers: Workers = None,
) -> None:
    """Draw a figure as PNG, SVG or PDF, or write its data as CSV."""
    saving.check_destination(output, dpi)
    takes = recipes.options_of(name)
    words = subjects or []
    named = [word for word in words if not recipes.is_number(word)]
    if name == "families" and named:
        given = parse_family(named[0], links=given.get("links")).options | given
    is_from_file = "reading" in takes and bool(named)
    if reading and not is_from_file and "start" not in given:
        raise InputError("the options for reading a graph file apply only where one is given")
    # The modules of a file do not depend on a seed.
    is_random = "rng" in takes and seed is None and (name == "fit" or not is_from_file)
    if is_random:
        seed = seed_from(None)
    options: dict[str, Any] = {
        "model": Model(**given) if given else None,
        "reading": reading if is_from_file else None,
        "workers": workers if "workers" in takes else None,
        "redirect": given.get("redirect") if "redirect" in takes else None,
        "root": None if "root" in given and "root" not in takes else root,
        "all_sizes": all_sizes or None,
        **{"top": top, "runs": runs, "exact": exact, "bins": bins, "tail": tail},
        **{"k": k, "method": method, "min_share": min_share, "names": names},
        **{"order": order, "by": by, "effort": effort, "rng": seed},
    }
    options = {keyword: value for keyword, value in options.items() if value is not None}
    if is_from_file and "method" in takes:
        options["find"] = find
    for keyword in () if "find" in options else filter(values.get, _FOR_FILES):
        raise InputError(f"{option(keyword)} applies only to the modules of a file")
    pyplot.switch_backend("agg")  # no window is wanted, even where there is a screen
    axes = recipes.figure(name, *words, **options)
    saving.save(axes, output, dpi=dpi, title=title)
    pyplot.close()
    if is_random:
        notify(f"--seed {seed} draws this figure again")


COMMANDS = {"figure": figure}
