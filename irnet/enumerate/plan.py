"""Choose the enumerator for a job."""

from collections.abc import Callable
from math import perm

from irnet.enumerate.outlook import no_room
from irnet.enumerate.trees import sizes
from irnet.errors import TooLargeError, option
from irnet.model import Model
from irnet.support.resources import free_memory
lazy from irnet.model.backends.compiler import run_with_fallback

FEWEST_TREES_TO_COMPILE = 3000  # below this, loading compiled code takes longer than the whole job
RANKED_SPEEDUP = 30  # weighing a tree by its rank, against reaching it through its history
LARGEST_GRAPH_IN_ARRAYS = 16  # a node's neighbours are the bits of one number

_PAST_ANY_MEMORY = 100  # nodes


def is_on_arrays(size: int, model: Model) -> bool:
    """Whether the classes are listed by `graphs`."""
    return model.rule.kind == "one-target" and size <= LARGEST_GRAPH_IN_ARRAYS


def compiled_or_plain[Outcome](
    size: int,
    model: Model,
    kept: int | None,
    compiled: Callable[[], Outcome],
    plain: Callable[[], Outcome],
) -> Outcome:
    """Do a job in `trees` if that suits it, and else in `general`.

    `kept` is as in `sizes.ranked_bytes`.
    """
    if not _suits_trees(size, model, kept):
        return plain()
    return run_with_fallback(model.rule, compiled, plain)


def _suits_trees(size: int, model: Model, kept: int | None) -> bool:
    if not model.grows_trees or size == model.start.size:
        return False
    if is_ranked(size, model, kept=kept):
        return sizes.free_tree_count(size) >= FEWEST_TREES_TO_COMPILE
    # Drawing again divides by a polynomial in r, and compiled weights have one denominator.
    if size > sizes.LARGEST_SIZE or (model.symbolic and "again" in model.rule.names):
        return False
    every_tree = sizes.rooted_tree_count if model.directed else sizes.free_tree_count
    return min(every_tree(size), _histories(size, model)) >= FEWEST_TREES_TO_COMPILE


def is_ranked(size: int, model: Model, *, kept: int | None) -> bool:
    """Whether a job on trees suits `trees.isotropic`, which weighs every tree of every size."""
    if model.rule.kind != "isotropic" or model.symbolic or size <= sizes.SMALLEST_RANKED_SIZE:
        return False
    # A large start that grows a little reaches few of the trees.
    n = min(size, _PAST_ANY_MEMORY)
    if n <= model.start.size or _histories(n, model) * RANKED_SPEEDUP < sizes.free_tree_count(n):
        return False
    if sizes.free_tree_count(n) < FEWEST_TREES_TO_COMPILE:
        return True
    free = free_memory()

    def fits(n: int) -> bool:
        return n <= sizes.LARGEST_SIZE and sizes.ranked_bytes(n, model, kept=kept) <= free

    if fits(size) or sizes.free_tree_count(model.start.size) >= FEWEST_TREES_TO_COMPILE:
        return fits(size)
    largest = max(filter(fits, range(model.start.size, n)), default=model.start.size)
    hint = f"; {option('top')} and law reach further" if kept is None else ""
    raise TooLargeError(
        no_room(size, sizes.ranked_bytes(n, model, kept=kept), free, largest) + hint
    )


def _histories(size: int, model: Model) -> int:
    return perm(size - 1, size - model.start.size)
