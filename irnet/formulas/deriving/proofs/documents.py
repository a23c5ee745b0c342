"""A proof as numbered steps of sentences and equations, and its five formats."""

import textwrap
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TextIO

import sympy
from sympy import Expr

from irnet.formulas.algebra.printing import formula_of, sum_of, terms_of, text_of
from irnet.results import latex
from irnet.results.documents import markdown_text
from irnet.results.report import Formula, Kind, Table
from irnet.results.result import Result, choose_format

LINE_WIDTH = 100
SHORTEST_LATEX_LINE = 12
LATEX_LINE_LENGTH = 70
"""Terms go on one line of LaTeX until their plain text is this long."""

SUMMARY = {
    "family": Kind.TEXT,
    "expression": Kind.FORMULA,
    "recurrence": Kind.FORMULA,
    "valid_from": Kind.NUMBER,
    "asymptotic": Kind.FORMULA,
    "value": Kind.FRACTION,
}

_OPENING = (
    "\\documentclass{article}\n\\usepackage{amsmath}\n\\begin{document}\n\\allowdisplaybreaks\n"
)

Side = list[list[Expr]]
"""A sum of products, which is shown without being simplified."""


class Equation(NamedTuple):
    """An equation on a line of its own."""

    left: Side
    right: Side

    @classmethod
    def of(cls, left: Expr, right: Expr) -> Equation:
        """Return the equation of two SymPy expressions."""
        return cls([[left]], [[term] for term in terms_of(right)])

    @property
    def text(self) -> str:
        """As SymPy reads it."""
        sides = (" + ".join("*".join(f"({text_of(x)})" for x in p) for p in side) for side in self)
        return "Eq({}, {})".format(*(side or "0" for side in sides))

    @property
    def formula(self) -> Formula:
        """For people, on one line."""
        left, right = (sum_of(map(_product, side)) for side in self)
        return Formula(f"{left} = {right}", f"{left.latex} = {right.latex}")

    @property
    def lines(self) -> list[str]:
        """In LaTeX, broken between terms."""
        lines, length = [""], 0
        for side, sign in zip(self, ("", "="), strict=True):
            for term in list(map(_product, side)) or [formula_of(sympy.S.Zero)]:
                if length > SHORTEST_LATEX_LINE and length + len(term) > LATEX_LINE_LENGTH:
                    lines, length = [*lines, r"\quad {}"], 0
                sign = "" if sign == "+" and term.latex.startswith("-") else sign
                lines[-1] += f" {sign} {term.latex}"
                length, sign = length + len(term), "+"
        return lines


class Sentence(NamedTuple):
    """Text in which each ``{}`` stands for a formula."""

    template: str
    formulas: tuple[Any, ...] = ()

    def written(self, words: Callable[[str], str], mathematics: Callable[[Formula], str]) -> str:
        """Spell the words and the formulas, each in its own way."""
        shown = (x.formula if isinstance(x, Equation) else formula_of(x) for x in self.formulas)
        return "".join(
            words(text) + formula
            for text, formula in zip(
                self.template.split("{}"), [*map(mathematics, shown), ""], strict=True
            )
        )

    def __str__(self) -> str:
        return self.written(str, str)


def say(template: str, *formulas: Any) -> Sentence:
    """Return a sentence."""
    return Sentence(template, formulas)


Lines = Iterator[Sentence | Equation]


class Step(NamedTuple):
    """One part of a proof."""

    title: str
    lines: list[Sentence | Equation]


@dataclass(frozen=True, repr=False)
class Proof:
    """A proof. It prints as text, and ``derive(..., proof=True)`` saves it in any format."""

    title: str
    steps: list[Step]

    @property
    def table(self) -> Table:
        """A row for each sentence, and for each equation as SymPy reads it."""
        rows = [
            (title, "", line.text) if isinstance(line, Equation) else (title, str(line), "")
            for title, lines in self.steps
            for line in lines
        ]
        return Table.of({"step": Kind.TEXT, "text": Kind.TEXT, "equation": Kind.FORMULA}, rows)

    def as_text(self) -> Iterator[str]:
        """Yield the paragraphs for a terminal."""
        yield self.title
        for title, lines in self.steps:
            shown = (
                f"    {line.formula}" if isinstance(line, Equation) else _wrapped(line)
                for line in lines
            )
            yield "\n".join([title, "-" * len(title), *shown])

    def as_markdown(self) -> Iterator[str]:
        """Yield the paragraphs in Markdown."""
        yield f"### {markdown_text(self.title)}"
        for title, lines in self.steps:
            yield f"**{title}**"
            for line in lines:
                if isinstance(line, Equation):
                    yield f"$${line.formula.latex}$$"
                else:
                    yield line.written(markdown_text, _inline)

    def as_latex(self) -> Iterator[str]:
        """Yield a document whose body needs only amsmath."""
        yield rf"{_OPENING}\section*{{{latex.escape(self.title)}}}"
        for title, lines in self.steps:
            body = [rf"\paragraph{{{latex.escape(title)}.}}"]
            for before, line in zip([None, *lines], lines, strict=False):
                if isinstance(line, Equation):
                    rows = " \\\\\n&".join(line.lines)
                    body.append(f"\\begin{{align*}}\n&{rows}\n\\end{{align*}}")
                else:
                    gap = "\n" * isinstance(before, Sentence)
                    body.append(gap + line.written(latex.escape, _inline))
            yield "\n".join(body)
        yield r"\end{document}"

    def __repr__(self) -> str:
        return "\n\n".join(self.as_text())

    def _repr_markdown_(self) -> str:
        return "\n\n".join(self.as_markdown())


class ProvedResult(Result):
    """A result of `derive`, which shows its `proof` in place of its report if asked to."""

    shows_proof: bool

    @property
    @abstractmethod
    def proof(self) -> Proof:
        """The steps from the rule to the result."""

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """Return the JSON fields but the proof."""

    def record(self) -> dict[str, Any]:
        return self.fields() | ({"proof": self.proof.table} if self.shows_proof else {})

    def data_table(self) -> Table:
        if self.shows_proof:
            return self.proof.table
        fields = self.fields()
        return Table.of(SUMMARY, [[fields.get(name) for name in SUMMARY]])

    def write(self, stream: TextIO, format: str = "table", *, rows: int | None = None) -> None:
        writers = {"table": Proof.as_text, "markdown": Proof.as_markdown, "latex": Proof.as_latex}
        if self.shows_proof and (writer := writers.get(choose_format(format))):
            stream.write("\n\n".join(writer(self.proof)) + "\n")
        else:
            super().write(stream, format, rows=rows)

    def _repr_markdown_(self) -> str:
        return self.render("markdown") if self.shows_proof else super()._repr_markdown_()


def _product(factors: list[Expr]) -> Formula:
    shown = [x for x in factors if x != 1] or [sympy.S.One]
    parts = [formula_of(x, as_factor=len(shown) > 1) for x in shown]
    return Formula(" · ".join(parts), r" \cdot ".join(part.latex for part in parts))


def _inline(formula: Formula) -> str:
    return f"${formula.latex}$"


def _wrapped(sentence: Sentence) -> str:
    """Break lines between words, and never within a formula."""
    text = sentence.written(str, lambda formula: formula.replace(" ", "\xa0"))
    lines = textwrap.wrap(text, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines).replace("\xa0", " ")
