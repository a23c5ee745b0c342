"""The quantities measured on a network. One entry of `DEFINITIONS` defines each for every layer.

An entry's plain definition is all that `law` and `simulate` need. An engine may add a faster form,
which it looks up by the entry's name, and which the tests compare with the plain one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, inf
from typing import Literal, NamedTuple

from irnet.errors import InputError, unknown_name
from irnet.model.shapes import Shape
from irnet.support.numbers import whole_number
lazy from irnet.model.model import Model

Value = int | Fraction
Bounds = tuple[float, float]
Needs = Literal["degrees", "class", "root", "order"]


class Definition(NamedTuple):
    """What an observable is.

    Parameters
    ----------
    needs
        The least that decides it: the ``"degrees"``, the isomorphism ``"class"``, the class with
        node 0 marked as its ``"root"``, or the ``"order"`` in which the nodes arrived.
    value
        Takes the degrees, largest first, if they decide it, and else the `Shape`. It also takes
        the number in the observable's name, or if there is none the model's links.
    letter, least
        The letter that stands for the number in its name, if any, and that number's least value.
    nodes_needed
        Gives, for that number, the fewest nodes that a network must have.
    whole
        Whether the value is always a whole number.
    bounds
        Gives, for a model, a size and that number, two values that it lies between. They may be
        loose, as they are by default, but are equal where the model fixes the value.
    """

    needs: Needs
    value: Callable[..., Value]
    letter: str = ""
    least: int = 1
    nodes_needed: Callable[[int], int] = lambda _: 1
    whole: bool = True
    bounds: Callable[[Model, int, int], Bounds] = lambda *_: (-inf, inf)


def undefined_assortativity(size: int) -> InputError:
    """Return the error for a network on which the correlation of degrees is 0/0."""
    return InputError(
        f"assortativity is undefined where all nodes have the same degree, as can happen at "
        f"N = {size} in this model"
    )


def _distances(shape: Shape) -> list[int]:
    """Return the distance of each ordered pair of distinct nodes that a path connects."""
    return [d for node in range(shape.size) for d in shape.distances(node).values() if d]


def _mean_distance(shape: Shape, _: int) -> Fraction:
    distances = _distances(shape)
    return Fraction(sum(distances), len(distances))


def _triangles_at_nodes(shape: Shape) -> list[int]:
    around = [set(row) for row in shape.neighbours]
    return [sum(len(row & around[other]) for other in row) // 2 for row in around]


def _clustering(shape: Shape, _: int) -> Fraction:
    """Return the mean over nodes of t / C(k, 2), for t triangles and degree k; 0 for a leaf."""
    nodes = zip(_triangles_at_nodes(shape), map(len, shape.neighbours), strict=True)
    return sum((Fraction(2 * t, k * (k - 1)) for t, k in nodes if t), Fraction()) / shape.size


def _assortativity(shape: Shape, _: int) -> Fraction:
    """Return the correlation (⟨jk⟩ - ⟨k⟩²) / (⟨k²⟩ - ⟨k⟩²) of the degrees at a link's two ends."""
    k = list(map(len, shape.neighbours))
    ends, first, second = (sum(degree**power for degree in k) for power in (1, 2, 3))
    if ends * second == first**2:
        raise undefined_assortativity(shape.size)
    mixed = 2 * sum(k[u] * k[v] for u, v in shape.edges)
    return Fraction(ends * mixed - first**2, ends * second - first**2)


def _hub_birth(shape: Shape, _: int) -> int:
    return list(map(len, shape.neighbours)).index(shape.degrees[0])


def _up_to_size(_model: Model, size: int, _: int) -> Bounds:
    return 0, size


def _edge_bounds(model: Model, size: int, _: int) -> Bounds:
    least = len(model.start.edges) + model.links * (size - model.start.size)
    return least, comb(size, 2) if model.links_vary else least


def _degree_count_bounds(model: Model, size: int, degree: int) -> Bounds:
    return 0, size if model.links <= degree < size else 0


# Direction is ignored throughout, and distances are between the nodes that a path connects.
DEFINITIONS = {
    "nucleus": Definition(
        "degrees", lambda degrees, links: sum(k > links for k in degrees), bounds=_up_to_size
    ),
    "leaves": Definition(
        "degrees",
        lambda degrees, _: degrees.count(1),
        bounds=lambda model, size, _: _degree_count_bounds(model, size, 1),
    ),
    "edges": Definition("degrees", lambda degrees, _: sum(degrees) // 2, bounds=_edge_bounds),
    "max-degree": Definition("degrees", lambda degrees, _: degrees[0], bounds=_up_to_size),
    "degree-rank": Definition(
        "degrees",
        lambda degrees, m: degrees[m - 1],
        "M",
        nodes_needed=lambda m: m,
        bounds=_up_to_size,
    ),
    "degree-count": Definition(
        "degrees", lambda degrees, k: degrees.count(k), "K", bounds=_degree_count_bounds
    ),
    "diameter": Definition("class", lambda shape, _: max(_distances(shape)), bounds=_up_to_size),
    "mean-distance": Definition("class", _mean_distance, whole=False, bounds=_up_to_size),
    "triangles": Definition(
        "class",
        lambda shape, _: sum(_triangles_at_nodes(shape)) // 3,
        bounds=lambda model, size, _: (0, 0 if model.grows_trees else comb(size, 3)),
    ),
    "clustering": Definition(
        "class",
        _clustering,
        whole=False,
        bounds=lambda model, *_: (0, 0 if model.grows_trees else 1),
    ),
    "assortativity": Definition("class", _assortativity, whole=False, bounds=lambda *_: (-1, 1)),
    "height": Definition(
        "root", lambda shape, _: max(shape.distances(0).values()), bounds=_up_to_size
    ),
    "degree-of": Definition(
        "order",
        lambda shape, j: len(shape.neighbours[j]),
        "J",
        0,
        nodes_needed=lambda j: j + 1,
        bounds=_up_to_size,
    ),
    "hub-birth": Definition("order", _hub_birth, bounds=_up_to_size),
}

NAMES = tuple(f"{name}:{entry.letter}".rstrip(":") for name, entry in DEFINITIONS.items())


@dataclass(frozen=True)
class Observable:
    """One of `NAMES`: the name of an entry of `DEFINITIONS`, and the number that it takes, if any.

    >>> path = Shape.of([(0, 1), (1, 2), (2, 3)])
    >>> [Observable.parse(name).of(path, links=1) for name in ("degree-rank:2", "mean-distance")]
    [2, Fraction(5, 3)]
    """

    kind: str
    index: int | None = None

    @classmethod
    def parse(cls, name: str | Observable) -> Observable:
        """Read an observable's name."""
        if isinstance(name, Observable):
            return name
        kind, colon, index = str(name).strip().lower().replace("_", "-").partition(":")
        entry = DEFINITIONS.get(kind)
        if entry is None or (colon and not entry.letter):
            raise unknown_name("observable", str(name), NAMES)
        if not entry.letter:
            return cls(kind)
        if not index:
            raise InputError(f"{kind} needs a number, as in {kind}:2")
        return cls(kind, whole_number(index, f"the number in {kind}", least=entry.least))

    @property
    def needs(self) -> Needs:
        """The least that decides the value, as in `Definition`."""
        return DEFINITIONS[self.kind].needs

    @property
    def whole(self) -> bool:
        """Whether the value is always a whole number."""
        return DEFINITIONS[self.kind].whole

    def bounds(self, model: Model, size: int) -> Bounds:
        """Return two values that this lies between, in every network of a model and size."""
        return DEFINITIONS[self.kind].bounds(model, size, self._number(model.links))

    def check_size(self, size: int) -> None:
        """Refuse a network too small to have this observable."""
        needed = DEFINITIONS[self.kind].nodes_needed(self._number(1))
        if needed > size:
            raise InputError(f"{self} needs at least {needed} nodes, and N is {size}")

    def check_exact(self, *, rooted: bool) -> None:
        """Refuse an observable that a class, rooted or not, leaves open."""
        if self.needs == "order" or (self.needs == "root" and not rooted):
            raise InputError(
                f"{self} depends on the order in which the nodes arrived, which an isomorphism "
                "class forgets; simulate measures it"
            )

    def of(self, shape: Shape, links: int) -> Value:
        """Measure a graph whose nodes are numbered in order of arrival."""
        if self.needs == "degrees":
            return self.of_degrees(shape.degrees, links)
        return DEFINITIONS[self.kind].value(shape, self._number(links))

    def of_degrees(self, degrees: Sequence[int], links: int) -> Value:
        """Measure a graph from its degrees, largest first, if they decide the value."""
        if self.needs != "degrees":
            raise TypeError(f"the degrees do not decide {self}")
        return DEFINITIONS[self.kind].value(degrees, self._number(links))

    def _number(self, links: int) -> int:
        return links if self.index is None else self.index

    def __str__(self) -> str:
        return self.kind if self.index is None else f"{self.kind}:{self.index}"
