"""Limits every BLAS library in the process to one thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_active_limit = ExitStack()
_user_count = 0


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Run BLAS on one thread: our matrices are thin, and threads would change the rounding.

    The limit is global, so the last of several concurrent blocks restores the caller's setting.
    """
    global _user_count
    with _lock:
        if not _user_count:
            _active_limit.enter_context(_get_controller().limit(limits=1, user_api="blas"))
        _user_count += 1
    try:
        yield
    finally:
        with _lock:
            _user_count -= 1
            if not _user_count:
                _active_limit.close()


@cache
def _get_controller() -> ThreadpoolController:
    # A controller sees only the libraries that are loaded, and SciPy has a BLAS of its own.
    import_module("scipy.linalg")
    return ThreadpoolController()
