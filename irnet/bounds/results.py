"""The proved interval for μ."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result

PLACES = 10


@dataclass(frozen=True, repr=False)
class ExponentBounds(Result):
    """Bounds between which the liminf and the limsup of ln E[nucleus] / ln N lie, for IR.

    Attributes
    ----------
    lower, upper
        The verifier's two values of λ, rounded outwards to ten decimal places.
    entries
        The size of the tables behind each bound. Each was checked, by its row or by symmetry.
    """

    lower: Fraction
    upper: Fraction
    entries: int

    @property
    def width(self) -> Fraction:
        """The length of the interval."""
        return self.upper - self.lower

    @property
    def summary(self) -> str:
        """The interval in one line."""
        return f"{_decimal(self.lower)} ≤ μ ≤ {_decimal(self.upper)}"

    def report(self) -> Report:
        lower, upper, width = (_decimal(each) for each in (self.lower, self.upper, self.width))
        return Report(
            "Proved bounds on the nucleus exponent μ of IR",
            [
                ("lower", lower),
                ("upper", upper),
                ("width", width),
                ("table entries", f"{self.entries:,} for each bound"),
            ],
            notes=[
                "The liminf and the limsup of ln E[nucleus] / ln N lie in this interval. The proof "
                "follows Can Uzay's method, is computer-assisted, and has not been refereed."
            ],
        )

    def record(self) -> dict[str, Any]:
        return {**vars(self), "width": self.width}

    def data_table(self) -> Table:
        columns = dict.fromkeys(("lower", "upper", "width"), Kind.FRACTION)
        row = (self.lower, self.upper, self.width, self.entries)
        return Table.of({**columns, "entries": Kind.NUMBER}, [row])


def _decimal(value: Fraction) -> str:
    """Write a whole multiple of 10^−PLACES, exactly."""
    return f"0.{int(value * 10**PLACES):0{PLACES}d}"
