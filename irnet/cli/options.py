"""Lets several commands share a group of options, which Typer has no way to declare.

A parameter annotated ``Annotated[T, Group(build)]`` is replaced by the parameters of `build`, and
receives what `build` returns. Groups nest, and an option named twice is asked for once.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

Workers = Annotated[
    int | None, typer.Option(metavar="W", help="Cores to use; all of them by default.")
]
Seed = Annotated[
    int | None, typer.Option(metavar="S", help="Seed; by default one is drawn and reported.")
]


class Group(NamedTuple):
    """Marks a parameter that `build` makes."""

    build: Callable[..., Any] | None


AllValues = Annotated[dict[str, Any], Group(None)]
"""Everything that the command was given, by name."""


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command with its groups spelled out as options."""

    @wraps(command)
    def expanded(**values: Any) -> None:
        _call(command, values)

    parameters = {parameter.name: parameter for parameter in _parameters(command)}
    vars(expanded)["__signature__"] = inspect.Signature(list(parameters.values()))
    expanded.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return expanded


def _group(parameter: inspect.Parameter) -> Group | None:
    marks = getattr(parameter.annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, Group)), None)


def _parameters(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    """Yield a function's own parameters, and then those of its groups."""
    parameters = inspect.signature(function).parameters.values()
    yield from (each.replace(kind=each.KEYWORD_ONLY) for each in parameters if not _group(each))
    for group in filter(None, map(_group, parameters)):
        yield from _parameters(group.build) if group.build else ()


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    def value_of(parameter: inspect.Parameter) -> Any:
        if (group := _group(parameter)) is None:
            return values[parameter.name]
        return _call(group.build, values) if group.build else values

    parameters = inspect.signature(function).parameters
    return function(**{name: value_of(each) for name, each in parameters.items()})
