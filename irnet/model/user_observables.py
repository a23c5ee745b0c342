"""What a user's own observable takes, and what it may return."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import numpy as np

from irnet.errors import InputError, unknown_name

Form = Literal["networkx", "edges", "nucleus"]
"""How a function is given a network: as `grow` gives it for the `output` of that name."""


def check_form(form: str) -> None:
    """Refuse a name that is no `Form`."""
    if form not in get_args(Form):
        raise unknown_name("form", str(form), get_args(Form))


def same_names(found: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the names of the numbers that some runs gave, which must be the same in each."""
    first, *others = dict.fromkeys(found)
    if others:
        odd = min(set(first) ^ set(others[0]), default="their order")
        raise InputError(
            f"a function must return the same numbers for every network, but they differ in {odd}"
        )
    return first


def named_numbers(value: Any, name: str) -> tuple[tuple[str, ...], list[Any]]:
    """Read a function's result: a number, or several in a sequence, a mapping or a named tuple.

    >>> named_numbers(2, "f"), named_numbers({"low": 1, "high": 3}, "f")
    ((('f',), [2]), (('f[low]', 'f[high]'), [1, 3]))
    """
    given = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(given, Mapping):
        names, numbers = [f"{name}[{key}]" for key in given], list(given.values())
    elif isinstance(given, list | tuple) or np.ndim(given):
        names, numbers = [f"{name}[{index}]" for index in range(len(given))], list(given)
    else:
        names, numbers = [name], [given]
    if not (numbers and all(map(_is_finite_number, numbers))):
        raise InputError(
            f"the function {name} must return a finite number, or several, not {value!r:.60}"
        )
    return tuple(names), numbers


def _is_finite_number(value: Any) -> bool:
    is_real = hasattr(value, "__float__") and not np.ndim(value) and not np.iscomplexobj(value)
    return bool(is_real and not isinstance(value, str) and np.isfinite(float(value)))
