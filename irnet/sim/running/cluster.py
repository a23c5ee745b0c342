"""A Dask cluster as an executor."""

import logging
import socket
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from urllib.parse import urlsplit

from irnet.errors import InputError, notify

CONNECT_SECONDS = 3


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """Connect to a scheduler, and yield an executor and the cluster's number of threads."""
    _check_reachable(address)
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError("a scheduler needs Dask: install irnet with its dask extra") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    # Dask would log a traceback for each of the failures that get one line here.
    with silence_logging_cmgr(logging.CRITICAL), client:
        threads = sum(client.nthreads().values())
        if not threads:
            notify(f"the scheduler at {address} has no workers yet; waiting for one")
        try:
            yield client.get_executor(pure=False), threads
        except KilledWorker:
            raise InputError("workers keep dying on one chunk; do they lack memory?") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(f"lost the scheduler at {address}") from None


def _check_reachable(address: str) -> None:
    """Fail at once on a closed port, which Dask would retry until its timeout."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("an address looks like tcp://HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot reach the scheduler at {address}: {cause}") from None
