"""Families of graphs, with one member for each size N.

Most are a *skeleton* padded to N nodes by twins, each joined to every node of the *spine*. A user
writes one as ``EDGES@SPINE``. In a directed model the root is node 0.
"""

import re
from dataclasses import dataclass
from typing import Any, NoReturn

from irnet.errors import InputError, TooLargeError, notify, unknown_name
from irnet.model import Model
from irnet.model.shapes import Edge, Shape
from irnet.support.numbers import whole_number

NAMES = (
    "star",
    "path",
    "one-defect",
    "defects:D",
    "two-hub",
    "two-hub:B",
    "book",
    "book-defect-b",
    "book-defect-c",
)
MOST_SKELETON_NODES = 12
LARGEST_INDEX = 30
LONGEST_TEXT = 1000

_TOKEN = re.compile(r"[0-9]+|\S|$")


@dataclass(frozen=True)
class Family:
    """A family of graphs. `parse_family` makes one.

    ``path`` and ``two-hub`` have no skeleton and an empty spine.

    >>> parse_family("one-defect").shape(5).edges
    ((0, 1), (0, 3), (0, 4), (1, 2))
    """

    name: str
    skeleton: Shape | None = None
    spine: tuple[int, ...] = ()

    @property
    def links(self) -> int:
        """The links that each newcomer must make."""
        return len(self.spine) or 1

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments of `Model` that the family implies."""
        return {"links": self.links}

    @property
    def smallest(self) -> int:
        """The size of the first member."""
        return 2 if self.skeleton is None else self.skeleton.size

    def shape(self, size: int) -> Shape:
        """Return the member with this many nodes."""
        if self.name == "two-hub":
            raise InputError("two-hub has several members of each size: fix one hub, as two-hub:2")
        if size < self.smallest:
            raise InputError(f"{self} has at least {self.smallest} nodes, and N is {size}")
        if self.skeleton is None:
            return Shape.of((node - 1, node) for node in range(1, size))
        padding = ((host, twin) for twin in range(self.smallest, size) for host in self.spine)
        return Shape.of((*self.skeleton.edges, *padding), size)

    def __str__(self) -> str:
        return self.name


def parse_family(text: str | Family, *, links: int | None = None) -> Family:
    """Read a family: one of `NAMES`, or ``EDGES@SPINE``.

    Parameters
    ----------
    text
        The family as a user writes it.
    links
        The links of the model, if one is given. A book has that many spine nodes, two by default,
        and any other family must agree with it.

    Returns
    -------
    Family

    Examples
    --------
    >>> family = parse_family("0-1,0-2,1-2@0,1")
    >>> family.spine, family.options
    ((0, 1), {'links': 2})
    """
    if isinstance(text, Family):
        family = text
    elif len(text := str(text).strip()) > LONGEST_TEXT:
        raise TooLargeError(f"a family may have at most {LONGEST_TEXT} characters")
    else:
        is_name = text[:1].isalpha() and "@" not in text
        family = _named(text, links or 2) if is_name else _Reader(text).family()
    if links not in (None, family.links):
        raise InputError(f"{family} grows by {family.links} link(s) a node, but links is {links}")
    return family


def names_a_moment(text: object) -> bool:
    """Whether this is ``mean:...`` or ``variance:...``, which `derive` takes like a family."""
    return str(text).partition(":")[0].strip().lower() in ("mean", "variance")


def family_and_model(text: str | Family, model: Model | None = None) -> tuple[Family, Model]:
    """Read a family that `model` can grow. With no model, take the one that the family implies.

    >>> print(family_and_model("book")[1])
    isotropic redirection, 2 links by rule (a)
    """
    family = parse_family(text, links=model.links if model else None)
    if family.name.startswith("book") and family.links == 1:
        notify(f"with one link a node, {family} is a tree; the paper's books need links = 2")
    return family, model or Model(**family.options)


def _named(text: str, links: int) -> Family:
    name, colon, index = (part.strip() for part in text.lower().replace("_", "-").partition(":"))
    if name == "defects" or (name == "two-hub" and colon):
        if not index:
            raise InputError(f"{name} needs a number, as in {name}:2")
        count = whole_number(index, f"the number in {name}")
        if count > LARGEST_INDEX:
            raise TooLargeError(f"the number in {name} must be at most {LARGEST_INDEX}")
        edges = _legs(count) if name == "defects" else [(1, 2 + leaf) for leaf in range(count)]
        return Family(f"{name}:{count}", Shape.of([(0, 1), *edges]), (0,))
    if colon or name not in NAMES:
        raise unknown_name("family", text, (*NAMES, "EDGES@SPINE"))
    if name in ("path", "two-hub"):
        return Family(name)
    if name in ("star", "one-defect"):
        return Family(name, Shape.of([(0, 1)] if name == "star" else _legs(1)), (0,))
    spine, book = tuple(range(links)), Shape.complete(links + 1)
    if name == "book-defect-b":
        for _ in range(links - 1):
            book = book.joined_to(spine)
        book = book.joined_to(range(links, 2 * links))
    elif name == "book-defect-c":
        book = book.joined_to((*spine[:-1], links))
    return Family(name, book, spine)


def _legs(count: int) -> list[Edge]:
    return [edge for knee in range(1, 2 * count, 2) for edge in ((0, knee), (knee, knee + 1))]


class _Reader:
    """Reads ``EDGES@SPINE``, and points at the place where it goes wrong."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, _TOKEN.finditer(text)

    def family(self) -> Family:
        edges: list[Edge] = []
        while not edges or self.mark(",", "@") == ",":
            first, _, second = self.node(), self.mark("-"), self.node()
            if first == second:
                self.fail(f"node {first} is joined to itself")
            if (first, second) in edges or (second, first) in edges:
                self.fail(f"the edge {first}-{second} is given twice")
            edges.append((first, second))
        nodes = sorted({node for edge in edges for node in edge})
        spine: list[int] = []
        while not spine or self.mark(",", "") == ",":
            if (node := self.node()) in spine or node not in nodes:
                self.fail(
                    f"spine node {node} is {'given twice' if node in spine else 'in no edge'}"
                )
            spine.append(node)
        if len(nodes) > MOST_SKELETON_NODES:
            raise TooLargeError(
                f"a skeleton may have at most {MOST_SKELETON_NODES} nodes, not {len(nodes)}"
            )
        # Names keep their order, so the lowest is the root of a directed model.
        skeleton = Shape.of((nodes.index(u), nodes.index(v)) for u, v in edges)
        return Family("".join(self.text.split()), skeleton, tuple(sorted(map(nodes.index, spine))))

    def node(self) -> int:
        self.token = next(self.tokens)
        if not (self.token[0].isascii() and self.token[0].isdigit()):
            self.fail("expected a node number")
        return int(self.token[0])

    def mark(self, *allowed: str) -> str:
        self.token = next(self.tokens)
        if self.token[0] not in allowed:
            self.fail("expected " + " or ".join(repr(m) if m else "the end" for m in allowed))
        return self.token[0]

    def fail(self, problem: str) -> NoReturn:
        raise error_at("family", self.text, self.token.start(), f"{problem} (write 0-1,1-2@0)")


def error_at(what: str, text: str, place: int, problem: str) -> InputError:
    """Return the one-line error that points at a character of what the user wrote."""
    if place >= len(text):
        return InputError(f"{what}, at the end of {text[-20:]!r}: {problem}")
    return InputError(f"{what}, at character {place + 1} ({text[place : place + 12]!r}): {problem}")
