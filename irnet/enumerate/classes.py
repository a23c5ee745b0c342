"""Every isomorphism class of a given size, with its exact probability."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, overload

lazy import networkx as nx

from irnet.enumerate.distributions import Law
from irnet.enumerate.exact import public, weight_columns
from irnet.enumerate.laws import function_law
from irnet.enumerate.listing import Listing, list_classes
from irnet.enumerate.names import name_of
from irnet.enumerate.single import probability
from irnet.errors import InputError
from irnet.model import Model, shape_of
from irnet.model.shapes import Shape
from irnet.results.report import Batch, Kind, Report, Table
from irnet.results.result import Result
from irnet.support.numbers import whole_number
from irnet.support.progress import track
from irnet.support.resources import worker_count
lazy from irnet.model.user_observables import Form


def ensemble(
    size: int | str,
    *,
    model: Model | None = None,
    top: int | str | None = None,
    workers: int | None = None,
) -> Ensemble:
    """Enumerate every class of `size` nodes that the model can grow, likeliest first.

    Parameters
    ----------
    size
        The number of nodes N.
    model
        The growth rule; isotropic redirection by default.
    top
        Keep only this many classes, which takes far less memory.
    workers
        The cores to use; all of them by default. The result does not depend on it.

    Returns
    -------
    Ensemble
        A sequence of `Realization`.

    Examples
    --------
    >>> [(each.name, str(each.probability)) for each in ensemble(5)]
    [('star', '1/2'), ('one defect', '5/12'), ('path', '1/12')]
    """
    model = model or Model()
    n = model.checked_size(size)
    kept = None if top is None else whole_number(top, "top", least=1)
    return Ensemble(n, model, kept, list_classes(n, model, kept, worker_count(workers)))


def ensembles(
    size: int | str,
    *,
    model: Model | None = None,
    top: int | str | None = None,
    workers: int | None = None,
) -> Ensembles:
    """Return the `ensemble` of every size from the starting graph's up to `size`.

    Parameters
    ----------
    size, model, top, workers
        As for `ensemble`.

    Returns
    -------
    Ensembles
        Iterates over them, smallest first.

    Examples
    --------
    >>> [len(each) for each in ensembles(6)]
    [1, 1, 2, 3, 6]
    """
    model = model or Model()
    # The largest goes first, so that a size which will not fit is refused at once.
    sizes = range(model.checked_size(size), model.start.size - 1, -1)
    return Ensembles(
        tuple([ensemble(n, model=model, top=top, workers=workers) for n in sizes][::-1])
    )


@dataclass(frozen=True, repr=False)
class Realization:
    """One isomorphism class. Its probability is a `Fraction`, or a SymPy expression in r."""

    shape: Shape
    probability: Any
    model: Model

    @property
    def graph6(self) -> str:
        """The canonically numbered graph; in a directed model node 0 is the root."""
        return self.shape.graph6

    @property
    def degrees(self) -> tuple[int, ...]:
        """The degrees, largest first."""
        return self.shape.degrees

    @property
    def automorphisms(self) -> int:
        """The number of symmetries."""
        return self.shape.automorphisms(rooted=self.model.directed)

    @property
    def name(self) -> str:
        """A short name such as ``"star"``, or ``""`` if the shape has none."""
        return name_of(self.shape, self.model)

    def graph(self) -> nx.Graph:
        """Return a networkx graph; in a directed model its edges run from child to parent."""
        return self.shape.to_networkx(directed=self.model.directed)

    def __repr__(self) -> str:
        return f"<{self.name or 'class'} {self.graph6!r} with probability {self.probability}>"


@dataclass(frozen=True, repr=False, eq=False)
class Ensemble(Result, Sequence[Realization]):
    """The classes of one size, likeliest first: a sequence of `Realization`."""

    size: int
    model: Model
    top: int | None
    _listing: Listing

    def __len__(self) -> int:
        return len(self._listing)

    def __iter__(self) -> Iterator[Realization]:
        return self._between(range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Realization: ...
    @overload
    def __getitem__(self, index: slice) -> list[Realization]: ...
    def __getitem__(self, index: int | slice) -> Realization | list[Realization]:
        places = range(len(self))[index]
        if isinstance(places, int):
            return next(self._between(range(places, places + 1)))
        return list(self._between(places)) if places.step == 1 else [self[at] for at in places]

    @property
    def is_whole(self) -> bool:
        """Whether `top` is known to have left no class out."""
        return self.top is None or len(self) < self.top

    def weight(self, graph: nx.Graph | Shape, *, root: Any = None) -> Any:
        """Return the probability of a graph's class, which is 0 if the model cannot grow it."""
        shape = shape_of(graph, rooted=self.model.directed, root=root)
        if shape.size != self.size:
            raise InputError(f"the graph has {shape.size} nodes, and this ensemble {self.size}")
        if self.is_whole:
            return public(self._listing.weight(shape))
        return probability(shape, model=self.model).probability

    def law(
        self, function: Callable[[Any], Any], name: str | None = None, *, form: Form = "networkx"
    ) -> Law:
        """Return the exact law of a function of the graph, as `irnet.law` does.

        >>> import networkx as nx
        >>> ensemble(5).law(nx.radius).mean
        Fraction(3, 2)
        """
        if not callable(function):
            raise InputError("this takes a function of the graph; for a name, use irnet.law")
        if not self.is_whole:
            raise InputError("a law needs every class, so enumerate without top")
        return function_law(self._listing, self.size, self.model, function, name, form)

    def report(self) -> Report:
        return Ensembles((self,)).report()

    def record(self) -> dict[str, Any]:
        return Ensembles((self,)).record()

    def _between(self, places: range) -> Iterator[Realization]:
        entries = self._listing.entries(places)
        return (Realization(shape, public(weight), self.model) for shape, weight in entries)

    def _table(self) -> Table:
        def batches() -> Iterator[Batch]:
            with track(f"Writing the classes of {self.size} nodes", len(self)) as advance:
                for batch in self._listing.batches():
                    yield batch
                    advance(len(batch[0]))

        columns = {"n": Kind.NUMBER, "graph6": Kind.CODE, **weight_columns(self.model)}
        columns |= {"degrees": Kind.INTEGERS, "automorphisms": Kind.NUMBER, "name": Kind.TEXT}
        count = f"{len(self):,} class{'es' * (len(self) > 1)}"
        title = f"N = {self.size}: {count}{'' if self.is_whole else ', the likeliest'}"
        return Table(columns, len(self), batches, title)


@dataclass(frozen=True, repr=False)
class Ensembles(Result):
    """The ensembles of several sizes, smallest first."""

    by_size: tuple[Ensemble, ...]

    def __iter__(self) -> Iterator[Ensemble]:
        return iter(self.by_size)

    def report(self) -> Report:
        title = f"Realizations of {self.by_size[0].model}"
        return Report(title, tables=[each._table() for each in self])

    def data_table(self) -> Table:
        tables = self.report().tables
        return Table(
            tables[0].columns,
            sum(table.length for table in tables),
            lambda: chain.from_iterable(table.batches() for table in tables),
        )

    def record(self) -> dict[str, Any]:
        last = self.by_size[-1]
        return {"model": last.model, "top": last.top, "classes": self.data_table()}
