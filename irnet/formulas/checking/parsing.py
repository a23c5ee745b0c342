r"""Reads a formula as mathematics, plain or in LaTeX. Nothing in it is ever run as Python.

sum      product (("+" | "-") product)*
product  signed (("*" | "/") signed | power)*       a bare power multiplies, as in 3(N-1)
signed   ("+" | "-")* power
power    primary ("!" | "!!")? (("^" | "**") signed)?
primary  number | name | name "(" arguments ")" | "(" sum ")" | "√" primary
         | \frac group group | \binom group group | \sqrt group | \lfloor sum \rfloor
         | \sum "_" "(" name "=" sum ")" "^" group product | H "_" group ("^" "((" sum "))")?

Every kind of bracket reads as a round one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from irnet.errors import InputError, TooLargeError, option
from irnet.formulas.checking.scanning import DIGITS, SUPERSCRIPTS, Scanner
from irnet.formulas.checking.trees import LOOPS, Node, number
from irnet.support.numbers import rational

LONGEST_TEXT = 20_000
LONGEST_NUMBER = 1000
DEEPEST_NESTING = 40

ARITY = {
    "gamma": 1, "factorial": 1, "factorial2": 1, "binomial": 2, "rf": 2, "ff": 2, "harmonic": 2,
    "sqrt": 1, "exp": 1, "log": 1, "floor": 1, "ceiling": 1, "abs": 1,
}  # fmt: skip
# Any of these inside an exponent or a factorial makes a tower.
FAST_GROWING = {"^", "gamma", "factorial", "factorial2", "binomial", "rf", "ff", "exp", "product"}

_ALIASES = {
    "Γ": "gamma", r"\Gamma": "gamma", "c": "binomial", "risingfactorial": "rf",
    "fallingfactorial": "ff", "ceil": "ceiling", "ln": "log", r"\ln": "log", r"\log": "log",
    r"\exp": "exp", "π": "pi", r"\pi": "pi", "Σ": "sum", "∑": "sum", r"\sum": "sum",
    "Π": "product", "∏": "product", r"\prod": "product",
}  # fmt: skip
_FRACTIONS = (r"\frac", r"\dfrac", r"\tfrac", r"\cfrac")
_BINOMIALS = (r"\binom", r"\dbinom", r"\tbinom")
_FENCES = {r"\lfloor": (r"\rfloor", "floor"), r"\lceil": (r"\rceil", "ceiling")}
_TIMES = ("*", r"\cdot", r"\times")
_NO_FACTOR = (*_TIMES, r"\rfloor", r"\rceil", r"\over", r"\choose")


def parse(text: str, *, symbolic: bool = False) -> Node:
    r"""Read a formula in N, which may be written n, and in r if that is `symbolic`.

    >>> parse(r"P(n) = \frac{2}{(n-1)!}").names
    ('N',)
    """
    if len(text := str(text).strip()) > LONGEST_TEXT:
        raise TooLargeError(f"an expression may have at most {LONGEST_TEXT:,} characters")
    parser = _Parser(text)
    tree = parser.sum()
    parser.expect("")
    if "N" not in tree.names:
        tree = tree.renamed("n", "N")
    for node in tree.walk():
        if node in parser.places and node.value in set(tree.names) - {"N", "r" * symbolic}:
            hint = f"r needs {option('redirect')} r" if node.value == "r" else "the size is N"
            parser.fail(f"unknown name ({hint})", parser.places[node])
    return tree


class _Parser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.places: dict[Node, int] = {}

    def sum(self) -> Node:
        terms = [self.product()]
        while self.token[0] in ("+", "-"):
            terms.append(self.product())
        return terms[0] if len(terms) == 1 else Node("+", tuple(terms))

    def product(self) -> Node:
        factors, divided = [self.signed()], False
        while True:
            if sign := self.accept(*_TIMES, "/"):
                divided = sign == "/"
                factors.append(Node("1/", (self.signed(),)) if divided else self.signed())
            elif self.starts_factor():
                if divided:
                    self.fail("a/b c is ambiguous: write a/(b c) or (a/b)*c")
                factors.append(self.power())
            else:
                return factors[0] if len(factors) == 1 else Node("*", tuple(factors))

    def starts_factor(self) -> bool:
        if self.token["number"]:
            return not self.after_number
        return self.token[0] in ("(", "√") or bool(
            self.token["name"] and self.token[0] not in _NO_FACTOR
        )

    def signed(self) -> Node:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign == "-"
        return Node("-", (self.power(),)) if negative else self.power()

    def power(self) -> Node:
        place, base = self.token.start(), self.primary()
        if mark := self.accept("!", "!!"):
            base = Node("factorial" if mark == "!" else "factorial2", (self.tame(base, place),))
        if digits := self.token["raised"]:
            exponent = self.number(digits.translate(str.maketrans(SUPERSCRIPTS, DIGITS)))
        elif self.accept("^", "**"):
            with self.nested():
                exponent = self.tame(self.signed(), place)
        else:
            return base
        return Node("^", (base, exponent))

    def primary(self) -> Node:
        if self.token["number"]:
            return self.number(self.token[0])
        with self.nested():
            if self.token["name"]:
                return self.named()
            if self.accept("√"):
                return Node("sqrt", (self.primary(),))
            place = self.token.start()
            self.expect("(", "a number, a name or '('")
            inside = self.sum()
            if infix := self.accept(r"\over", r"\choose"):
                inside = self.stacked(infix == r"\over", inside, self.sum(), place)
            self.expect(")")
            return inside

    def group(self) -> Node:
        r"""Read an argument in LaTeX, where \frac12 is a half."""
        if self.token["number"] or self.token[0].isalnum():
            self.move_to(self.token.start(), self.token.start() + 1)
        return self.primary()

    def number(self, text: str) -> Node:
        if len(text) > LONGEST_NUMBER:
            self.fail(f"a number may have at most {LONGEST_NUMBER} digits")
        try:
            value = rational(text, "a number")
        except InputError as error:
            self.fail(str(error))
        self.advance()
        return number(value)

    def named(self) -> Node:
        word, place = self.token[0], self.token.start()
        name = _ALIASES.get(word) or _ALIASES.get(word.lower(), word.lower())
        self.advance()
        if name == "pi":
            return Node("pi")
        if word == "e":
            return Node("exp", (number(1),))
        if name in LOOPS:
            return self.loop_with_limits(name) if self.accept("_") else self.loop(name)
        if word == "H" and self.accept("_"):
            return self.harmonic_number()
        if name in ARITY:
            return self.call(name, place)
        if word.startswith("\\") and (node := self.command(word, place)):
            return node
        if len(word.rstrip(DIGITS)) > 1:
            self.fail(f"unknown name (use N, pi, {', '.join((*ARITY, *LOOPS))})", place)
        self.places[variable := Node("name", value=word)] = place
        return variable

    def call(self, name: str, place: int) -> Node:
        exponent = self.group() if self.accept("^") else None
        if name == "log" and self.token[0] != "(":
            operands = [self.power()]
        else:
            self.expect("(")
            operands = [self.sum()]
            if name == "harmonic" and self.token[0] != ",":
                operands.append(number(1))
            elif ARITY[name] == 2:
                self.expect(",")
                operands.append(self.sum())
            self.expect(")")
        if name in FAST_GROWING:
            operands = [self.tame(operand, place) for operand in operands]
        if name == "ff":
            top, count = operands
            name, operands = "rf", [Node("+", (top, Node("-", (count,)), number(1))), count]
        node = Node(name, tuple(operands))
        return Node("^", (node, self.tame(exponent, place))) if exponent else node

    def command(self, word: str, place: int) -> Node | None:
        if word in (*_FRACTIONS, *_BINOMIALS):
            return self.stacked(word in _FRACTIONS, self.group(), self.group(), place)
        if word == r"\sqrt":
            index = self.primary() if self.text.startswith("[", self.token.start()) else None
            if index is None:
                return Node("sqrt", (self.group(),))
            return Node("^", (self.group(), Node("1/", (self.tame(index, place),))))
        if word in _FENCES:
            closing, name = _FENCES[word]
            inside = self.sum()
            self.expect(closing)
            return Node(name, (inside,))
        return None

    def stacked(self, is_fraction: bool, top: Node, bottom: Node, place: int) -> Node:
        if is_fraction:
            return Node("*", (top, Node("1/", (bottom,))))
        return Node("binomial", (self.tame(top, place), self.tame(bottom, place)))

    def harmonic_number(self) -> Node:
        """Read H_{n}, or H_{n}^{(order)}. Without the inner brackets, that is a power."""
        count = self.group()
        has_order = re.match(r"\^\s*\(\s*\(", self.plain[self.token.start() :]) and self.accept("^")
        return Node("harmonic", (count, self.primary() if has_order else number(1)))

    def loop(self, name: str) -> Node:
        """Read ``Sum(body, (k, low, high), ...)``, whose first limits are the innermost."""
        self.expect("(")
        body = self.sum()
        self.expect(",")
        while True:
            self.expect("(")
            index, limits = self.index(), []
            for _ in range(2):
                self.expect(",")
                limits.append(self.limit(self.sum(), index))
            self.expect(")")
            body = Node(name, (body, *limits), index)
            if self.accept(")"):
                return body
            self.expect(",", "')'")
            self.deepen()

    def loop_with_limits(self, name: str) -> Node:
        """Read ``{k=low}^{high} body``. The body runs to the next + or - outside brackets."""
        self.expect("(")
        index = self.index()
        self.expect("=")
        low = self.limit(self.sum(), index)
        self.expect(")")
        self.expect("^")
        high = self.limit(self.group(), index)
        return Node(name, (self.product(), low, high), index)

    def index(self) -> str:
        if not (index := self.token["name"]) or index in ("N", "r", "e"):
            self.fail("expected an index other than N, r and e, as in (k, 3, N-1)")
        self.advance()
        return index

    def limit(self, node: Node, index: str) -> Node:
        if index in node.names:
            self.fail(f"the limits of {index} depend on {index}")
        return node

    def tame(self, node: Node, place: int) -> Node:
        if any(each.operation in FAST_GROWING for each in node.walk()):
            self.fail("a tower of powers or factorials is refused", place)
        return node

    @contextmanager
    def nested(self) -> Iterator[None]:
        depth = self.depth
        self.deepen()
        yield
        self.depth = depth

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            self.fail(f"nested more than {DEEPEST_NESTING} deep")
