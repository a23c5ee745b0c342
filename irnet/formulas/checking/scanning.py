"""Cuts a formula into tokens, without LaTeX's layout and with every bracket a round one."""

import re
from typing import NoReturn

from irnet.families import error_at

SUPERSCRIPTS, DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"
_PLAIN = str.maketrans("−–·×⋅[]{}₀₁₂₃₄₅₆₇₈₉", "--***()()" + DIGITS)
_LAYOUT = re.compile(
    r"\s|[$~&]|\\[,;:! \\()\[\]]|\\(?=[{}])|[.,](?=[\s$]*$)"
    r"|\\(left|right|[bB]igg?[lr]?|q?quad|(display|text)style|limits|mathrm)(?![A-Za-z])"
)
_NAME_AND_EQUALS = re.compile(r"^\s*[A-MO-Z](_\w|_\([\w ,]*\))?\s*(\(\s*[Nn]\s*\))?\s*=")
_SUBSCRIPTED_INDEX = re.compile(r"(?<![A-Za-z])([a-z])_(?:\((\d+)\)|(\d))")
# In a run of the usual variables, such as rN, each letter is a factor.
_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)"
    r"|(?P<name>[Nnrjk](?=[Nnrjk]+(?![A-Za-z0-9]))|\\[A-Za-z]+|(__|[A-Za-z])[A-Za-z0-9]*|[ΓπΣ∑Π∏])"
    rf"|(?P<raised>[{SUPERSCRIPTS}]+)|\*\*|!!|\S|$"
)


def _plain(text: str) -> str:
    """Simplify the text, and keep every character in its place for the messages."""
    text = _LAYOUT.sub(lambda found: " " * len(found[0]), text).translate(_PLAIN)
    text = _NAME_AND_EQUALS.sub(lambda found: " " * len(found[0]), text)
    return _SUBSCRIPTED_INDEX.sub(lambda found: found.expand(r"\1\2\3").ljust(len(found[0])), text)


class Scanner:
    """Holds the next `token`, whose groups are ``number``, ``name`` and ``raised``."""

    def __init__(self, text: str) -> None:
        self.text, self.plain, self.after_number = text, _plain(text), False
        self.move_to(0)

    def move_to(self, start: int, end: int | None = None) -> None:
        self.token = next(_TOKEN.finditer(self.plain, start, end or len(self.plain)))

    def advance(self) -> None:
        self.after_number = bool(self.token["number"])
        self.move_to(self.token.end())

    def accept(self, *marks: str) -> str:
        if (found := self.token[0]) not in marks:
            return ""
        self.advance()
        return found

    def expect(self, mark: str, wanted: str = "") -> None:
        if self.token[0] != mark:
            self.fail(f"expected {wanted or (repr(mark) if mark else 'an operator or the end')}")
        self.advance()

    def fail(self, problem: str, place: int | None = None) -> NoReturn:
        place = self.token.start() if place is None else place
        raise error_at("expression", self.text, place, problem)
