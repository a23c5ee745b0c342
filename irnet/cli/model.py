"""The options that select a model."""

from typing import Annotated, Any

import typer

from irnet.cli.options import AllValues, Group
from irnet.cli.reading import Reading
from irnet.cli.rule_files import read_rule
from irnet.errors import InputError, option
from irnet.model import Model, rules
from irnet.model.model import rule_of
lazy from irnet.io.reading import read_graph

_GRAPH_FILES = ("file", "subjects")
"""The parameters in which a command takes a graph file of its own."""

Root = Annotated[str | None, typer.Option(metavar="NAME", help="The root of the graph file.")]


def _given_options(
    reading: Reading,
    values: AllValues,
    redirect: Annotated[
        str | None,
        typer.Option(
            metavar="R",
            help="Probability of redirection: 1 by default, 1/3, 0.25, or the letter r.",
        ),
    ] = None,
    directed: Annotated[
        bool, typer.Option("--directed", help="Redirect to the target's parent.")
    ] = False,
    links: Annotated[
        int | None, typer.Option(metavar="M", help="Links that each newcomer makes; 1 by default.")
    ] = None,
    rule: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(rules.NAMES)}, or your own as FILE.py:NAME."
        ),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="FILE", help="Grow from the graph in this file.")
    ] = None,
    root: Root = None,
) -> dict[str, Any]:
    typed = {"redirect": redirect, "directed": directed or None, "links": links, "rule": rule}
    given: dict[str, Any] = {name: value for name, value in typed.items() if value is not None}
    if rule is not None:
        given["rule"] = read_rule(rule)
    has_own_file = any(values.get(name) for name in _GRAPH_FILES)
    if start is not None:
        rooted = rule_of(given.get("rule", "a"), links or 1, directed).directed
        given["start"] = read_graph(start, directed=rooted and root is None, **reading)
        if root is not None and (rooted or not has_own_file):
            given["root"] = root
    elif (reading or root is not None) and not has_own_file:
        unused = "input_format" if "format" in reading else next(iter(reading), "root")
        raise InputError(f"{option(unused)} describes a graph file, and none is given")
    return given


GivenModelOptions = Annotated[dict[str, Any], Group(_given_options)]
"""Only those keyword arguments of `Model` that the user typed."""


def _model(given: GivenModelOptions) -> Model:
    return Model(**given)


ModelOptions = Annotated[Model, Group(_model)]


def swept_models(given: dict[str, Any]) -> list[Model]:
    """Return a model for each value of ``--redirect 0,0.25,0.5``."""
    if "redirect" not in given:
        return [Model(**given)]
    return [Model(**{**given, "redirect": each}) for each in given["redirect"].split(",")]
