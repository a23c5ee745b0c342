"""Estimates, written to the digits that their errors support."""

from math import floor, isfinite, log10


def to_error(value: float, error: float) -> str:
    """Round a value at the second digit of its error."""
    if not (isfinite(error) and error > 0):
        return f"{value:.6g}"
    places = 1 - floor(log10(error))
    return f"{round(value, places):.{max(0, places)}f}"


def with_error(value: float, error: float) -> str:
    """Write a value and its error, with no more digits than the error supports.

    >>> with_error(2.61543, 0.0231), with_error(123456, 789)
    ('2.615 ± 0.023', '123460 ± 790')
    """
    return f"{to_error(value, error)} ± {to_error(error, error)}"
