"""A hierarchy is nested lists of module indices, such as ``[[0, 2], 1]``."""

from collections.abc import Iterator

type Hierarchy = list["int | Hierarchy"]


def leaves_of(hierarchy: Hierarchy) -> list[int]:
    """List the modules of a hierarchy from left to right.

    >>> leaves_of([[0, 2], 1])
    [0, 2, 1]
    """
    return [module for module, _ in paths_in(hierarchy)]


def paths_in(hierarchy: Hierarchy) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield each module, with its position in each of the lists that hold it, from the top.

    >>> list(paths_in([[0, 2], 1]))
    [(0, (0, 0)), (2, (0, 1)), (1, (1,))]
    """
    for position, part in enumerate(hierarchy):
        if isinstance(part, list | tuple):
            yield from ((module, (position, *path)) for module, path in paths_in(part))
        else:
            yield part, (position,)


def in_order(parts: Hierarchy) -> Hierarchy:
    """Sort each list by its first module."""
    return _with_first_module(parts)[1]


def _with_first_module(parts: Hierarchy) -> tuple[int, Hierarchy]:
    keyed = [(part, part) if isinstance(part, int) else _with_first_module(part) for part in parts]
    keyed.sort()
    return keyed[0][0], [part for _, part in keyed]
