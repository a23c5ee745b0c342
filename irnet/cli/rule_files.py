"""Load a user's rule from ``--rule FILE.py:NAME``. Nothing but this option ever loads code."""

import inspect
import runpy
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from irnet.errors import InputError, line_in, unknown_name


def read_rule(text: str) -> str | Callable[..., Any]:
    """Return the function that the text names in a file, or else the text, as a rule's name."""
    if text.endswith(".py"):
        raise InputError(f"name the function too: --rule {text}:NAME")
    file, _, name = text.rpartition(":")
    if not file.endswith(".py"):
        return text
    scope = _run(Path(file))
    if name not in scope:
        functions = [each for each, value in scope.items() if inspect.isfunction(value)]
        raise unknown_name(f"function in {file}", name, functions)
    return scope[name]


def _run(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"cannot read {file}: there is no such file")
    sys.path.append(str(file.resolve().parent))  # for its own modules beside it
    try:
        with redirect_stdout(sys.stderr):  # what it prints is no part of the result
            return runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        line = line_in(str(file), error)
        where = f"{file}, line {line}" if line else file
        raise InputError(f"cannot run {where}: {type(error).__name__}: {error}") from error
