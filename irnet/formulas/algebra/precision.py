"""Working precision that is independent of the caller's, and of other threads'."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx
from mpmath import MPContext

mp = MPContext()
"""A private context, since `mpmath.mp` belongs to the caller. Use it under `working_precision`."""

# FLINT has one precision for the whole process, so threads must take turns.
_LOCK = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set the precision of `mp` and of FLINT's balls, and exclude other threads until the exit."""
    with _LOCK, mp.workprec(bits), ctx.workprec(bits):
        yield
