"""The LaTeX spelling of text, numbers and tables, for pdflatex with only its base packages."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from irnet.results.report import Formula, Kind, Table

OPENING = r"""\documentclass{article}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{amsmath,amssymb,array,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\renewcommand{\arraystretch}{1.5}
\newcommand{\fit}[2]{\sbox0{#2}%
  \ifdim\wd0>#1\linewidth\resizebox{#1\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}
"""
CLOSING = "\\end{document}\n"

# TeX holds a whole table in memory, and cannot measure a line of more digits than this.
ROWS_PER_TABLE = 1000
LONGEST_STACKED_FRACTION = 300
LONGEST_UNWRAPPED_TEXT = 45

_MATH = {
    "−": "-", "–": "-", "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "±": r"\pm",
    "×": r"\times", "·": r"\cdot", "→": r"\to", "∞": r"\infty", "√": r"\surd", "∝": r"\propto",
    "Σ": r"\Sigma", "∏": r"\prod", "Γ": r"\Gamma", "Φ": r"\Phi", "μ": r"\mu", "ν": r"\nu",
    "λ": r"\lambda", "π": r"\pi", "χ": r"\chi", "σ": r"\sigma", "′": "'", "²": "^2", "³": "^3",
    "…": r"\ldots", "<": "<", ">": ">", "|": "|", "γ": r"\gamma",
    **{chr(ord("₀") + digit): f"_{digit}" for digit in range(10)},
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030b\u030c\u0327", "`'^~\"rHvc", strict=True)
)


class _Spelling(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        base, *marks = list(unicodedata.normalize("NFD", letter))
        if letter in _MATH:
            text = f"${_MATH[letter]}$"
        elif letter in '\\{}$&#^_%~"`[]*':
            text = rf"\texttt{{\char{code}}}"
        elif " " <= letter <= "~" or letter in "ßæÆøØłŁœŒ":
            text = letter
        elif base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
            text = f"\\{_ACCENTS[marks[0]]}{{{base}}}"
        else:
            text = f"{{[U+{code:04X}]}}"
        return self.setdefault(code, text)


_SPELLING = _Spelling()
_CODE_SPELLING = {ord(letter): rf"\char{ord(letter)} " for letter in "\\{}^_~`|[]"}


def escape(text: str) -> str:
    """Spell any text so that LaTeX prints it and never runs it."""
    return text.translate(_SPELLING)


def cell(kind: Kind, text: str, *, share: str = "0.45") -> str:
    """Spell one cell; mathematics shrinks to at most `share` of the line."""
    if isinstance(text, Formula):
        return rf"\fit{{{share}}}{{$\displaystyle {text.latex}$}}"
    if kind is Kind.CODE:
        return rf"\texttt{{{text.translate(_CODE_SPELLING)}}}"
    if kind is Kind.FRACTION and len(text) > LONGEST_STACKED_FRACTION:
        pieces = "\\allowbreak\n".join(text[at : at + 10] for at in range(0, len(text), 10))
        return rf"\parbox[t]{{{share}\linewidth}}{{\raggedright {pieces}}}"
    if kind is Kind.FRACTION and "/" in text:
        numerator, denominator = text.split("/")
        stacked = rf"$\frac{{{numerator}}}{{{denominator}}}$"
        return stacked if len(text) < 100 else rf"\fit{{{share}}}{{{stacked}}}"
    return escape(text)


def fitted_cell(kind: Kind, text: str) -> str:
    """Spell a value that has a line to itself."""
    return cell(kind, text, share="0.8")


def table(source: Table, rows: Iterable[list[str]]) -> Iterator[str]:
    """Set rows that are already spelled as tables that break across pages."""
    rows = iter(rows)
    heading = " & ".join(map(escape, source.columns))
    while part := list(islice(rows, ROWS_PER_TABLE)):
        kinds = list(source.columns.values())
        wraps = [
            kind is Kind.TEXT and max(map(len, cells)) > LONGEST_UNWRAPPED_TEXT
            for kind, cells in zip(kinds, zip(*part, strict=True), strict=True)
        ]
        wrapped = rf">{{\raggedright\arraybackslash}}p{{{0.6 / max(1, sum(wraps)):.2f}\linewidth}}"
        layout = "".join(
            wrapped if wrap else "r" if kind is Kind.NUMBER else "l"
            for kind, wrap in zip(kinds, wraps, strict=True)
        )
        yield f"\\begin{{longtable}}[l]{{{layout}}}\n{heading} \\\\ \\hline \\endhead\n"
        yield "".join(" & ".join(row) + " \\\\\n" for row in part)
        yield "\\end{longtable}\n"
