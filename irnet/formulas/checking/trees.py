"""A formula as a tree of operations."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

LOOPS = ("sum", "product")


@dataclass(frozen=True, eq=False)
class Node:
    """An operation and its operands. A number or a name is a leaf with a `value`.

    A sum or a product has its index as its value, and the body and the two limits as operands.
    """

    operation: str
    operands: tuple[Node, ...] = ()
    value: Fraction | str | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables that the value depends on."""
        if self.operation == "name":
            return (str(self.value),)
        inner = {name for operand in self.operands for name in operand.names}
        return tuple(sorted(inner - {self.value}))

    @cached_property
    def separated(self) -> tuple[Node, Node]:
        """Of a sum or a product: a factor that can stand outside it, and the rest of its body."""
        factors = list(self.operands[0].factors())
        outside = [f for f in factors if self.operation == "sum" and self.value not in f.names]
        return Node("*", tuple(outside)), Node("*", tuple(f for f in factors if f not in outside))

    def factors(self) -> Iterator[Node]:
        """Yield nodes whose product this is, none of which is a product or a quotient by one."""
        if self.operation == "*":
            for operand in self.operands:
                yield from operand.factors()
        elif self.operation == "1/":
            yield from (Node("1/", (each,)) for each in self.operands[0].factors())
        else:
            yield self

    def walk(self) -> Iterator[Node]:
        """Yield this node and every one below it."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def renamed(self, old: str, new: str) -> Node:
        """Rename a variable wherever it is free."""
        if old not in self.names:
            return self
        operands = tuple(operand.renamed(old, new) for operand in self.operands)
        return Node(self.operation, operands, self.value if operands else new)

    @cached_property
    def as_sum(self) -> Node:
        """Of a harmonic number: the sum that defines it."""
        count, order = self.operands
        body = Node("^", (Node("name", value="_"), Node("-", (order,))))
        return Node("sum", (body, number(1), count), "_")


def number(value: int | Fraction) -> Node:
    """Return the leaf for a number."""
    return Node("number", value=Fraction(value))
