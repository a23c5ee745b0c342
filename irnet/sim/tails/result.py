"""The result of `tail`."""

from dataclasses import dataclass
from decimal import MIN_EMIN, Context, Decimal
from math import floor, log10
from typing import Any

from irnet.model import Model
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result
from irnet.support.rounding import to_error, with_error


@dataclass(frozen=True, repr=False)
class Tail(Result):
    """An estimate of the probability P that no degree exceeds `max_degree` at `size` nodes.

    Attributes
    ----------
    log_probability, stderr, interval
        The natural logarithm of P, its standard error, and its 95% confidence interval.
    runs, copies
        The independent estimates that were averaged, and the networks behind each. There are none
        if no network can exceed that degree.
    partial
        Whether it was interrupted.
    """

    model: Model
    size: int
    max_degree: int
    log_probability: float
    stderr: float
    interval: tuple[float, float]
    runs: int
    copies: int
    seed: int
    partial: bool = False

    @classmethod
    def create_certain(cls, model: Model, size: int, max_degree: int, seed: int) -> Tail:
        """Return P = 1 exactly, for a `max_degree` that no network can exceed."""
        return cls(model, size, max_degree, 0.0, 0.0, (0.0, 0.0), 0, 0, seed)

    def report(self) -> Report:
        title = f"P(k_max ≤ {self.max_degree:,}) at N = {self.size:,}: {self.model}"
        if not self.runs:
            return Report(title, [("P", "1 exactly, since no network has a larger degree")])
        digits = max(2, 1 - floor(log10(self.stderr)))
        probability = Context(prec=digits, Emin=MIN_EMIN).exp(Decimal(self.log_probability))
        facts = [
            ("ln P", with_error(self.log_probability, self.stderr)),
            ("95% interval", " to ".join(to_error(end, self.stderr) for end in self.interval)),
            ("P", f"about {probability:g}"),
            ("runs", f"{self.runs:,} of {self.copies:,} copies each"),
            ("seed", str(self.seed)),
        ]
        return Report(
            title, facts, notes=["Partial result: the run was interrupted."] * self.partial
        )

    def record(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "n": self.size,
            "max_degree": self.max_degree,
            "log_probability": self.log_probability,
            "stderr": self.stderr,
            "interval": self.interval,
            "runs": self.runs,
            "copies": self.copies,
            "seed": self.seed,
            "partial": self.partial,
        }

    def data_table(self) -> Table:
        row = {name: value for name, value in self.record().items() if name != "model"}
        row["interval_low"], row["interval_high"] = row.pop("interval")
        row["partial"] = int(self.partial)
        return Table.of(dict.fromkeys(row, Kind.NUMBER), [list(row.values())])
