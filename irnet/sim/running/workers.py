"""Sends work to other processes, each of which first checks that it has this very irnet."""

import pickle
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from irnet.version import __version__, source_digest


class Portable:
    """A function that pickles with the lambdas and notebook functions that it holds.

    A process that unpickles it needs no irnet to do so. If that process has none, or another, each
    call there returns a line of text that says so. Every task is checked, and so every worker is,
    however late it joins.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __call__(self, task: Any) -> Any:
        return self._function(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        function, ours = cloudpickle.dumps(self._function), (__version__, source_digest())

        # As a local function, this travels whole.
        def run_if_same_irnet(task: object) -> object:
            import socket

            worker = f"a worker on {socket.gethostname()}"
            advice = f"install this irnet ({ours[0]}) on every worker"
            try:
                import irnet
            except ImportError:
                return f"{worker} has no irnet; {advice}"
            try:
                from irnet.sim.running.workers import unpickled
                from irnet.version import source_digest

                theirs = (irnet.__version__, source_digest())
            except ImportError:
                theirs = (getattr(irnet, "__version__", "no version"), "")
            if theirs != ours:
                return f"{worker} has another irnet ({theirs[0]}, with other source); {advice}"
            try:
                loaded = unpickled(function)
            except (ImportError, AttributeError) as error:
                return f"{worker} cannot load your function: {error}"
            return loaded(task)

        return bytes(cloudpickle.dumps(run_if_same_irnet))


@lru_cache(maxsize=4)
def unpickled(function: bytes) -> Any:
    """Load a job's function once in each worker, so that a user's rule is compiled once."""
    return pickle.loads(function)
