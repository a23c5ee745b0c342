"""Progress bars for long runs. They are off until `show_progress` turns them on."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

QUIET_SECONDS = 0.7

_wanted: ContextVar[bool] = ContextVar("progress wanted", default=False)


@contextmanager
def show_progress(wanted: bool = True) -> Iterator[None]:
    """Show a bar on standard error for each long run inside this ``with`` block."""
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


@contextmanager
def track(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports work done. Short runs and nested runs draw nothing."""
    if not _wanted.get():
        yield lambda amount: None
        return
    started, done = time.monotonic(), 0.0
    redraw: Callable[[float], None] | None = None

    def advance(amount: float) -> None:
        nonlocal done, redraw
        done += amount
        if redraw is None and time.monotonic() - started > QUIET_SECONDS:
            redraw = stack.enter_context(_bar(label, total))
        if redraw is not None:
            redraw(done)

    with show_progress(False), ExitStack() as stack:
        yield advance


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda done: bar.update(task, completed=done)
