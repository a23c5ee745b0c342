"""Import igraph without matplotlib, which would take half of the time."""

import sys
from functools import cache
from types import ModuleType

_own_process = False


def own_process() -> None:
    """Declare that this process runs only irnet: the command, or one of its workers."""
    global _own_process
    _own_process = True


@cache
def igraph() -> ModuleType:
    """Return igraph. In a user's process it is imported whole, so that its plots still work."""
    hidden = _own_process and "matplotlib" not in sys.modules
    if hidden:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
    try:
        import igraph
    finally:
        if hidden:
            del sys.modules["matplotlib"]
    return igraph
