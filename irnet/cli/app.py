"""Gathers the commands, and turns every failure into one line and an exit status."""

import gc
import io
import os
import re
import signal
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NoReturn, cast

import typer
from typer.core import TyperCommand

from irnet.cli import exact, exponent, figures, formulas, likelihood, modules, simulation
from irnet.cli.options import with_groups
from irnet.errors import ExactnessError, InputError, on_command_line
from irnet.support import imports
from irnet.support.input_guard import protect_inputs
from irnet.support.progress import show_progress
from irnet.version import __version__

# Status 1, which Python gives to any crash, is kept for the commands whose check fails.
BAD_INPUT, OWN_FAULT, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141

# No option starts like these, so they are values: a negative number, or an expression.
_NEGATIVE_VALUE = re.compile(r"-[\d.(]")


def main() -> NoReturn:
    """Run the command line and exit."""
    # A terminated run unwinds as an interrupted one does, and so leaves no draft file behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Imports make many lasting objects. Scanning them, early and at exit, costs about 0.2 s.
    gc.set_threshold(200_000)
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # as in a file
    imports.own_process()
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    if list(arguments) == ["--version"]:
        print(f"irnet {__version__}")
        return 0
    words = [f" {word}" if _NEGATIVE_VALUE.match(word) else word for word in arguments]
    token = on_command_line.set(True)
    try:
        with warnings.catch_warnings(), show_progress(sys.stderr.isatty()):
            warnings.showwarning = lambda message, *_: _say(f"notice: {message}")
            command = typer.main.get_command(_application())
            with command.make_context("irnet", words or ["--help"]) as context, protect_inputs():
                command.invoke(context)
            sys.stdout.flush()
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except ExactnessError as error:
        return _fail(str(error), OWN_FAULT)
    except BrokenPipeError:
        # Python flushes once more on exit, which would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("this machine ran out of memory", BAD_INPUT)
    except (KeyboardInterrupt, Exception) as error:
        # Ctrl-C inside igraph or a kernel can surface as the cause of a SystemError.
        if any(isinstance(each, KeyboardInterrupt) for each in (error, error.__cause__)):
            _say("interrupted")
            return INTERRUPTED
        traceback.print_exc()
        return _fail("this is a fault in irnet; please report it with the lines above", OWN_FAULT)
    finally:
        on_command_line.reset(token)
    return 0


class _Command(TyperCommand):
    """Refuses an option that is given twice, where Typer would keep only the last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for parameter, times in Counter(given).items():
            if times > 1 and not parameter.multiple:
                raise InputError(f"{parameter.opts[0]} is given {times} times, and takes one value")
        return super().parse_args(ctx, args)


def _application() -> typer.Typer:
    app = typer.Typer(
        help="Networks grown by isotropic redirection: exact ensembles, proofs, simulation and "
        "modules. Start with: irnet enumerate 6 --all-sizes",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in (exact, formulas, simulation, exponent, likelihood, modules, figures):
        for name, function in module.COMMANDS.items():
            app.command(name, cls=_Command)(with_groups(function))
    return app


def _fail(message: str, status: int) -> int:
    _say(f"error: {message}")
    return status


def _say(message: str) -> None:
    print("irnet:", " ".join(message.splitlines()), file=sys.stderr)
