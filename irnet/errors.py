"""What irnet raises, and how it tells the user something in passing."""

import difflib
import inspect
import traceback
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from itertools import takewhile

on_command_line: ContextVar[bool] = ContextVar("on the command line", default=False)


class InputError(ValueError):
    """Input that irnet cannot use. The message is one line that names the cause."""


class TooLargeError(InputError):
    """A job past a stated limit, or past this machine's memory."""


class ExactnessError(ArithmeticError):
    """A run-time check of an exact result failed, so the result is withheld."""


class Notice(UserWarning):
    """Something that the user should know about a result that is nonetheless right."""


def notify(message: str) -> None:
    """Issue a `Notice`; the command prints it as one line on standard error."""
    # Name the user's own line, however deep in irnet the notice arose.
    frames = traceback.walk_stack(inspect.currentframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    inside = takewhile(lambda module: module.partition(".")[0] == "irnet", modules)
    warnings.warn(message, Notice, stacklevel=1 + len(list(inside)))


def unknown_name(what: str, name: str, choices: Iterable[str]) -> InputError:
    """Return the error for a name that is none of `choices`, with the nearest of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
    return InputError(f"unknown {what} {name!r}{hint} (choose from {', '.join(choices)})")


def option(keyword: str) -> str:
    """Name a setting in a message as its user writes it: ``max_degree=``, or ``--max-degree``."""
    if not on_command_line.get():
        return f"{keyword}="
    return "--seed" if keyword == "rng" else f"--{keyword.replace('_', '-')}"


def setting(keyword: str, value: object) -> str:
    """Spell a setting as its user writes it: ``header=False``, or ``--no-header``.

    >>> setting("columns", "2,3")
    "columns='2,3'"
    """
    if not on_command_line.get():
        return f"{option(keyword)}{value!r}"
    if isinstance(value, bool):
        return option(keyword if value else f"no_{keyword}")
    quoted = repr(value) if value in ("#", "%") else value
    return f"{option('input_format' if keyword == 'format' else keyword)} {quoted}"


def line_in(file: str, error: BaseException) -> int | None:
    """Return the last line of a file that an error passed through, if it passed through any."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return lines[-1] if lines else None
