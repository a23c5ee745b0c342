"""Exact numbers as users type them and as irnet prints them."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import floor, isfinite, log10
from numbers import Rational, Real
from typing import Any

lazy import numpy as np
lazy from flint import fmpq, fmpz

from irnet.errors import InputError

# A longer exponent would have Fraction build an enormous power of ten.
_HUGE_EXPONENT = re.compile(r"e[+-]?[\d_]{4,}", re.IGNORECASE)


def rational(value: Any, what: str) -> Fraction:
    """Read an exact number. A float means the simplest fraction that rounds to it.

    >>> rational("0.25", "r"), rational(0.1, "r"), rational(1 / 3, "r")
    (Fraction(1, 4), Fraction(1, 10), Fraction(1, 3))
    """
    is_float = isinstance(value, Real) and not isinstance(value, Rational)
    if is_float and isfinite(value) and value % 1:
        return _simplest_near(value)
    text = str(value).strip()
    if _HUGE_EXPONENT.search(text):
        raise InputError(f"{what} is out of range: {text!r}")
    try:
        return Fraction(text)
    except ValueError, ZeroDivisionError:
        raise InputError(f"{what} must be a number, not {text!r}") from None


def _simplest_near(value: Any) -> Fraction:
    below, exact, above = (
        Fraction(*each.as_integer_ratio())
        for each in (np.nextafter(value, value - 1), value, np.nextafter(value, value + 1))
    )
    return _simplest_between((below + exact) / 2, (exact + above) / 2)


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction of least denominator in (low, high), by continued fractions."""
    whole = floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if whole == low:
        return whole + Fraction(1, floor(1 / (high - whole)) + 1)
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))


def whole_number(value: object, what: str, *, least: int | None = 0) -> int:
    """Read a size or a count.

    >>> whole_number("1e6", "N"), whole_number("1_000", "N"), whole_number(1e12, "N")
    (1000000, 1000, 1000000000000)
    """
    number = rational(value, what)
    if number.denominator != 1:
        raise InputError(f"{what} must be a whole number, not {str(value).strip()}")
    if least is not None and number < least:
        raise InputError(f"{what} must be at least {least}, not {number}")
    return number.numerator


def exact_text(value: Any) -> str:
    """Write a rational in full, past the 4,300 digits at which Python's `str` gives up."""
    return str(fmpq(int(value.numerator), int(value.denominator)))


def decimal_text(value: Any, digits: int = 6) -> str:
    """Round a rational to significant digits, however far it lies outside a float's range.

    >>> decimal_text(Fraction(2, 3)), decimal_text(Fraction(1, 3 * 10**400))
    ('0.666667', '3.33333e-401')
    """
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    # Decimal is quadratic in the digits, so FLINT first cuts the quotient to a few more than are
    # wanted. A last digit of 1 stands for any remainder, which settles ties.
    top, bottom = fmpz(int(value.numerator)), fmpz(int(value.denominator))
    shift = digits + 3 - int((top.bit_length() - bottom.bit_length()) * log10(2))
    head, rest = divmod(abs(top) * fmpz(10) ** max(shift, 0), bottom * fmpz(10) ** max(-shift, 0))
    cut = Decimal(f"{'-' * (top < 0)}{10 * head + bool(rest)}e{-shift - 1}")
    rounded = context.plus(cut)
    if rounded == cut:  # It is exact, and needs no zeros after the point.
        rounded = context.add(context.normalize(rounded), 0)
    fits_float = digits <= 15 and abs(rounded.adjusted()) < 300
    return f"{float(rounded) if fits_float else rounded:.{digits}g}"
