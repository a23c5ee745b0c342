"""Forecast a job from its levels so far, and refuse early one that cannot finish."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

from irnet.enumerate.trees import sizes
from irnet.errors import TooLargeError, notify
from irnet.model import Model
from irnet.support.resources import bytes_text, free_memory

MOST_NODES = 5000
MOST_SECONDS = 3600  # on each worker
SECONDS_WORTH_A_NOTICE = 300

_FEWEST_CLASSES_TO_EXTRAPOLATE = 200
_FEWEST_SECONDS_TO_EXTRAPOLATE = 1
_FURTHEST_LEVEL = 100


def extrapolated(widths: Sequence[float], *, may_rise: bool = False) -> Iterator[float]:
    """Continue the widths of two or more successive levels.

    Where k kinds of node are added or removed independently, the ratio of successive widths is
    a + b/j at depth j, for few and for many twins alike. With several links it rises steadily.

    >>> [round(width) for width in islice(extrapolated([1, 10, 45]), 2)]  # C(10, j)
    [120, 210]
    """
    depth, half = len(widths) - 1, (len(widths) - 1) // 2
    width, ratio = float(widths[depth]), widths[depth] / widths[depth - 1]
    change = ratio - widths[half] / widths[half - 1] if half else 0
    fall = max(0, -change / (1 / half - 1 / depth)) if half else ratio + 1
    rise = max(0, change / (depth - half)) if may_rise else 0
    for j in count(depth + 1):
        width = min(1e100, width * max(0, ratio + fall * (1 / j - 1 / depth) + rise * (j - depth)))
        yield width


def rising_spans(total: int, longest: int) -> Iterator[range]:
    """Cut ``range(total)`` into tasks that start short, so a slow level soon shows its pace."""
    start = 0
    while start < total:
        yield (span := range(start, min(total, start + min(longest, 1 + start // 4))))
        start = span.stop


def no_room(size: int, needed: float, free: int, largest: int) -> str:
    """Say that a job does not fit in memory."""
    return (
        f"N = {size} needs an estimated {bytes_text(int(needed))} of memory, and "
        f"{bytes_text(free)} is free; the largest size that fits is N = {largest}"
    )


class Outlook:
    """Watches an enumeration, level by level.

    Memory is judged by the numbers of classes. Time is measured, since a step's cost depends on the
    rule and on the length of the numbers. `compiled` says that trees are held as in `trees`.
    """

    def __init__(
        self, size: int, model: Model, workers: int, *, keeps_last: bool, compiled: bool
    ) -> None:
        self._size, self._model, self._workers = size, model, workers
        self._keeps_last, self._compiled = keeps_last, compiled
        self._classes: list[int] = []  # by level
        self._children: list[int] = []  # by level: the graphs that growing it has made so far
        self._grown, self._noticed = 0, False
        self.seconds = 0.0  # of processor time, spent on the present level

    def begin_level(self, classes: int) -> None:
        """Take note of a level that is about to be grown."""
        self._classes.append(classes)
        self._children.append(0)
        self._grown, self.seconds = 0, 0.0
        if self._size > MOST_NODES and (len(self._classes) > 12 or self._nodes > _FURTHEST_LEVEL):
            raise TooLargeError(
                f"the enumerator takes at most {MOST_NODES:,} nodes, not {self._size:,}"
            )
        if classes >= _FEWEST_CLASSES_TO_EXTRAPOLATE:
            self._check_memory()

    def advance(self, classes: int, children: int, seconds: float) -> None:
        """Take note that some classes of the level were grown."""
        self._grown += classes
        self._children[-1] += children
        self.seconds += seconds
        if self.seconds >= _FEWEST_SECONDS_TO_EXTRAPOLATE:
            self._check_time()

    @property
    def _nodes(self) -> int:
        return self._model.start.size + len(self._classes) - 1

    def _coming(self, widths: Sequence[float], levels: int) -> Iterator[float]:
        if len(widths) < 2:
            return iter(())
        coming = extrapolated(widths, may_rise=self._model.links > 1 or self._model.links_vary)
        return (max(width, widths[-1]) for width in islice(coming, min(levels, _FURTHEST_LEVEL)))

    def _check_memory(self) -> None:
        free, needed, largest, before = free_memory(), 0.0, None, float(self._classes[-1])
        every_tree = sizes.rooted_tree_count if self._model.directed else sizes.free_tree_count
        is_full = self._model.grows_trees and before == every_tree(min(self._nodes, 40))
        coming = self._coming(self._classes, self._size - self._nodes)
        for n, estimate in enumerate(coming, start=self._nodes + 1):
            classes = every_tree(n) if is_full else estimate
            stored = classes if self._keeps_last or n < self._size else 0
            needed = (before + stored) * self._bytes_per_class(n)
            # A job that drops its last level reaches one node past the last level that fits.
            if largest is None and needed > free:
                largest = n - self._keeps_last
            before = classes
        if largest is not None:
            raise TooLargeError(no_room(self._size, needed, free, min(largest, self._size - 1)))

    def _check_time(self) -> None:
        per_child = self.seconds / self._children[-1] / self._workers
        whole_level = self._children[-1] * self._classes[-1] / self._grown
        coming = self._coming([*self._children[:-1], whole_level], self._size - self._nodes - 1)
        seconds = 0.0
        for n, children in enumerate([whole_level, *coming], start=self._nodes + 1):
            seconds += children * per_child
            if seconds > MOST_SECONDS:
                raise TooLargeError(
                    f"N = {self._size} would take more than an hour; "
                    f"the largest size within that limit is about N = {n - 1}"
                )
        if seconds > SECONDS_WORTH_A_NOTICE and not self._noticed:
            notify(f"N = {self._size} will take about {seconds / 60:.0f} minutes, or more")
            self._noticed = True

    def _bytes_per_class(self, n: int) -> int:
        model = self._model
        if self._compiled and n <= sizes.LARGEST_SIZE:
            return sizes.hashed_bytes(n, model)
        is_long = model.symbolic or (model.links > 1 and not model.rule.yields)
        return 500 + 4 * model.links * n + (20 * n * n if is_long else 10 * n)
