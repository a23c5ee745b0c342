"""Writes a SymPy expression for programs, for the terminal and for LaTeX.

What the terminal shows, `check` reads back.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from irnet.results.report import Formula
from irnet.support.numbers import exact_text

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SIGNS = {sympy.pi: "π", sympy.oo: "∞", sympy.EulerGamma: "γ", sympy.E: "exp(1)"}
_FUNCTIONS = {"gamma": "Γ", "zeta": "ζ", "Abs": "abs"}
_LOOPS = (sympy.Sum, sympy.Product)


def text_of(expression: Expr) -> str:
    """Write text that SymPy reads back, also with integers of over 4,300 digits."""
    return _ForPrograms().doprint(expression)


def formula_of(expression: Expr, *, as_factor: bool = False) -> Formula:
    """Write an expression or an equation for people; `as_factor` brackets a sum.

    >>> N = sympy.Symbol("N")
    >>> formula_of(2 / sympy.gamma(N) + 1 / (3 * sympy.sqrt(sympy.pi) * N**2))
    '1/(3√π N²) + 2/(N − 1)!'
    """
    shown = _with_factorials(sympy.sympify(expression, strict=True))
    text, latex = _plain(shown), _ForLatex({"ln_notation": True}).doprint(shown)
    if as_factor and (shown.is_Add or shown.could_extract_minus_sign() or shown.has(*_LOOPS)):
        return Formula(f"({text})", rf"\left({latex}\right)")
    return Formula(text, latex)


def sum_of(terms: Iterable[Formula]) -> Formula:
    """Add up formulas in the order given."""
    terms = list(terms)
    latex = " + ".join(term.latex for term in terms).replace("+ -", "-")
    return Formula(_added(terms), latex or "0")


def subscripted(text: str) -> str:
    """Lower the digits in names such as N2."""
    return text.translate(_LOWERED)


def _with_factorials(node: Any, whole: bool = True) -> Any:
    """Write Γ(N + a) as a factorial for a whole a, unless it stands beside another kind of Γ."""
    if isinstance(node, sympy.gamma):
        return (
            sympy.factorial(node.args[0] - 1, evaluate=False)
            if whole and _is_factorial(node)
            else node
        )
    if not node.has(sympy.gamma):
        return node
    if node.is_Mul:
        bases = (factor.as_base_exp()[0] for factor in node.args)
        whole = all(
            _is_factorial(b) for b in bases if isinstance(b, sympy.gamma) and b.free_symbols
        )
    parts = [
        _with_factorials(each, whole or not (node.is_Mul or node.is_Pow)) for each in node.args
    ]
    if isinstance(node, sympy.Eq):
        return sympy.Eq(*parts, evaluate=False)
    return node if parts == list(node.args) else node.func(*parts)


def _is_factorial(function: Expr) -> bool:
    offset, rest = function.args[0].as_coeff_Add()
    return offset.is_Integer and (not rest or (rest.is_Symbol and rest.name != "r"))


class _ForPrograms(StrPrinter):
    def _print_Rational(self, number: Any) -> str:
        return exact_text(number)

    _print_Integer = _print_Rational


class _ForLatex(LatexPrinter):
    def _print_Rational(self, number: Any) -> str:
        top, _, bottom = exact_text(abs(number)).partition("/")
        return "- " * bool(number < 0) + (rf"\frac{{{top}}}{{{bottom}}}" if bottom else top)

    _print_Integer = _print_Rational

    def _print_Mul(self, node: Any) -> str:
        """Set a Σ or a ∏ beside a fraction, and not inside it."""
        loops = [x for x in node.args if x.has(*_LOOPS) and not x.is_Pow]
        if not loops:
            return super()._print_Mul(node)
        rest = sympy.Mul(*(x for x in node.args if x not in loops))
        factors = [*[rest] * (rest not in (1, -1)), *loops]
        bare = (x is factors[-1] if x in loops else True for x in factors)
        shown = (
            self._print(x) if alone and not x.is_Add else rf"\left({self._print(x)}\right)"
            for x, alone in zip(factors, bare, strict=True)
        )
        return "- " * (rest == -1) + " ".join(shown)

    def _print_harmonic(self, node: Any, exp: str | None = None) -> str:
        count, *order = map(self._print, node.args)
        text = f"H_{{{count}}}" + "".join(f"^{{({each})}}" for each in order)
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _as_ordered_terms(self, node: Any, order: Any = None) -> list[Expr]:
        return terms_of(node)


@lru_cache(maxsize=10_000)
def terms_of(node: Expr) -> list[Expr]:
    """Order a sum as it is usually written, and so that it starts without a minus sign."""

    def place(term: Expr) -> tuple[object, ...]:
        unknowns = sorted(each.name for each in term.atoms(AppliedUndef))
        moves = any(symbol.name != "r" for symbol in term.free_symbols)
        kind = 3 if term.has(*_LOOPS) else 2 if not moves else term.has(sympy.Function)
        grows = moves and not kind and term.as_numer_denom()[1].is_number
        return not grows, not unknowns, len(unknowns), unknowns, kind

    terms = node.as_ordered_terms()
    # Powers of N fall, and powers of r rise.
    only_r = {symbol.name for symbol in node.free_symbols} == {"r"}
    terms = sorted(terms[::-1] if only_r else terms, key=place)
    positive = (t for t in terms if t.as_coeff_Mul()[0] > 0 and not t.has(*_LOOPS))
    first = next(positive, terms[0])
    return [first, *(term for term in terms if term is not first)]


def _added(terms: Iterable[str]) -> str:
    return " + ".join(terms).replace("+ −", "− ") or "0"


def _plain(node: Any) -> str:
    if isinstance(node, sympy.Eq):
        return " = ".join(map(_plain, node.args))
    if isinstance(node, sympy.GreaterThan):
        return " ≥ ".join(map(_plain, node.args))
    if node in _SIGNS:
        return _SIGNS[node]
    if node.is_Rational:
        return exact_text(node).replace("-", "−")
    if node.is_Atom:
        return subscripted(str(node)) if node.is_Symbol else str(node)
    if node.is_Add:
        return _added(map(_plain, terms_of(node)))
    if node.is_Mul or node.is_Pow:
        return _quotient(node)
    if isinstance(node, _LOOPS):
        body = f"({_plain(node.function)})" if node.function.is_Add else _plain(node.function)
        for index, low, high in node.limits:
            limits = f"_{{{_plain(index)}={_plain(low)}}}^{{{_plain(high)}}}".replace(" ", "")
            body = f"{'Σ' if isinstance(node, sympy.Sum) else '∏'}{limits} {body}"
        return body
    if isinstance(node, sympy.factorial):
        return f"{_tight(node.args[0])}!"
    name = node.func.__name__
    name = subscripted(name) if isinstance(node, AppliedUndef) else name
    return f"{_FUNCTIONS.get(name, name)}({', '.join(map(_plain, node.args))})"


def _tight(node: Expr) -> str:
    """Write the base or the exponent of a power."""
    whole = node.is_Integer and node >= 0
    bare = whole or node.is_Symbol or node.is_NumberSymbol or node.is_Function
    return _plain(node) if bare and not isinstance(node, sympy.factorial) else f"({_plain(node)})"


def _power(base: Expr, exponent: Expr) -> str:
    if exponent == 1:
        return f"({_plain(base)})" if base.is_Add or isinstance(base, _LOOPS) else _plain(base)
    if exponent == sympy.S.Half:
        return f"√{_tight(base)}"
    if exponent.is_Integer:
        return _tight(base) + str(exponent).translate(_RAISED)
    return f"{_tight(base)}^{_tight(exponent)}"


def _quotient(node: Expr) -> str:
    """Write a product over a product, and then any Σ or ∏, which takes in all that follows it."""
    number, rest = node.as_coeff_Mul(rational=True)
    above, below = ([exact_text(x)] * (x != 1) for x in (abs(number.p), number.q))
    loops = []
    for factor in sorted(rest.as_ordered_factors(), key=_place):
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if isinstance(factor, _LOOPS):
            loops.append(_plain(factor))
        elif exponent.is_Rational and exponent < 0:
            below.append(_power(base, -exponent))
        else:
            above.append(_power(base, exponent))
    text = _side_by_side(above) or "1"
    if below:
        text += f"/{below[0]}" if len(below) == 1 else f"/({_side_by_side(below)})"
    factors = [text] * (text != "1" or not loops) + [f"({x})" for x in loops[:-1]] + loops[-1:]
    return "−" * bool(number < 0) + " · ".join(factors)


def _place(factor: Expr) -> tuple[bool, ...]:
    """Put constants first, then rational factors, then functions, and the unknowns last."""
    base = factor.as_base_exp()[0]
    moves = any(symbol.name != "r" for symbol in factor.free_symbols)
    return isinstance(base, AppliedUndef), moves, factor.has(sympy.Function), base.is_Add


def _side_by_side(factors: list[str]) -> str:
    text = ""
    for factor in factors:
        after_number = text.isdigit() and re.match(r"[(√π]|[a-zN](?![a-z(])", factor)
        between_brackets = factor[0] == "(" and re.search(r"(^|[\d ])[a-zN]$|[)²³]$", text)
        if text and not (after_number or between_brackets):
            text += " · " if factor[0].isdigit() else " "
        text += factor
    return text
