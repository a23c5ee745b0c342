"""The estimate of μ for one model, and the paper's table of it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from irnet.errors import option
from irnet.model import Model
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result
from irnet.sim.exponent.known import known_exponent
from irnet.support.rounding import to_error, with_error

_METHODS = {
    "generator": "drift of fitted local features",
    "slopes": "local slopes, extrapolated in N",
    "exact": "read off the growth rule",
}
_PARTIAL = "Partial result: the run was interrupted."
_FROM_START = (
    "μ belongs to the rule, and is measured from the default start. The effective exponent is that "
    "of your own start, which can hide μ up to very large N."
)
_ERRORS_IN_INTERVAL = 2  # For 100 runs or more, Student's 95% point is at most 1.99.
_COLUMNS = {
    "links": Kind.NUMBER,
    "rule": Kind.TEXT,
    **dict.fromkeys(("estimate", "stderr", "bias", "low", "high", "runs"), Kind.NUMBER),
    **dict.fromkeys(("interval_low", "interval_high"), Kind.NUMBER),
    **dict.fromkeys(("amplitude", "amplitude_stderr"), Kind.NUMBER),
}


class Amplitude(NamedTuple):
    """The limit of E[nucleus]/N^μ."""

    value: float
    stderr: float


class EffectiveExponent(NamedTuple):
    """The slope of log E[nucleus] against log N, at N = `n`."""

    n: int
    exponent: float
    stderr: float


@dataclass(frozen=True, repr=False)
class Exponent(Result):
    """An estimate of μ.

    Attributes
    ----------
    estimate, stderr
        μ and its standard error.
    bias
        The size of the finite-size bias, as measured on the same runs. For the ``generator``
        method it bounds what is left. For ``slopes`` it is the correction that was made.
    range
        If the slope is still drifting, the values between which μ should lie; otherwise None.
    amplitude
        The limit of E[nucleus]/N^μ, if the slope has settled and the start is the default.
    effective
        The effective exponent against N.
    size, runs, seed
        The largest N and the number of runs. With the seed, they repeat this result.
    cpu_seconds
        The time spent on the pilot and the runs, summed over the workers.
    partial
        Whether Ctrl-C cut the work short.
    """

    model: Model
    method: Literal["generator", "slopes", "exact"]
    estimate: float
    stderr: float = 0.0
    bias: float = 0.0
    range: tuple[float, float] | None = None
    amplitude: Amplitude | None = None
    effective: tuple[EffectiveExponent, ...] = ()
    size: int | None = None
    runs: int = 0
    seed: int | None = None
    cpu_seconds: float = 0.0
    partial: bool = False

    @property
    def drifting(self) -> bool:
        """Whether the slope is still moving at the largest size."""
        return self.range is not None

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for μ, with the bias included. While the slope drifts, it is `range`."""
        if self.range is not None:
            return self.range
        margin = _ERRORS_IN_INTERVAL * self.stderr + self.bias * (self.method == "generator")
        low, high = (float(to_error(self.estimate + x, self.stderr)) for x in (-margin, margin))
        return max(low, 0.0), min(high, 1.0)

    @property
    def summary(self) -> str:
        """μ in words, with no more digits than are known."""
        if self.method == "exact":
            return f"{self.estimate:g} exactly"
        if self.range is None:
            return with_error(self.estimate, self.stderr)
        low, high = (to_error(end, self.range[1] - self.range[0]) for end in self.range)
        trend = "rising" if self.estimate > self.effective[-1].exponent else "falling"
        trend = trend if self.model.has_default_start else "drifting"
        return f"{low} to {high}, still {trend}"

    def report(self) -> Report:
        title = f"Nucleus exponent μ: {self.model}"
        facts: list[tuple[str, object]] = [("μ", self.summary)]
        if known := known_exponent(self.model):
            return Report(title, facts, notes=[known[1]])
        if not self.drifting:
            ends = (to_error(end, self.stderr) for end in self.interval)
            facts.append(("95% interval", " to ".join(ends)))
        if self.amplitude:
            facts.append(("E[nucleus]/N^μ", with_error(*self.amplitude)))
        if self.method == "generator":
            facts.append(("finite-size bias", f"about {self.bias:.1e} or less"))
        else:
            facts.append(("finite-size bias", f"{self.bias:.2g} in the last slope, corrected for"))
        facts += [
            ("method", _METHODS[self.method]),
            ("runs", f"{self.runs:,} to N = {self.size:,}"),
            ("CPU time", f"{self.cpu_seconds:.1f} s"),
            ("seed", self.seed),
        ]
        rows = [(n, to_error(x, error), to_error(error, error)) for n, x, error in self.effective]
        columns = dict.fromkeys(("N", "exponent", "stderr"), Kind.NUMBER)
        notes = [_drift_note(self.size)] * self.drifting + [_PARTIAL] * self.partial
        notes += [_FROM_START] * (not self.model.has_default_start)
        return Report(title, facts, [Table.of(columns, rows, "Effective exponent")], notes)

    def record(self) -> dict[str, Any]:
        return {
            **vars(self),
            "model": self.model.to_dict(),
            "drifting": self.drifting,
            "interval": self.interval,
            "amplitude": self.amplitude and self.amplitude._asdict(),
            "effective": [point._asdict() for point in self.effective],
            "note": " ".join(self.report().notes),
        }

    def data_table(self) -> Table:
        return _estimates((self,))


@dataclass(frozen=True, repr=False)
class ExponentTable(Result):
    """μ for one to four links under both rules. One link has one entry, as the rules then agree."""

    exponents: tuple[Exponent, ...]
    partial: bool = False

    def report(self) -> Report:
        rows: dict[int, dict[str, str]] = {}
        for each in self.exponents:
            rules = each.model.rule.name if each.model.links > 1 else "ab"
            rows.setdefault(each.model.links, {}).update(dict.fromkeys(rules, each.summary))
        columns = {"links": Kind.NUMBER, "rule (a)": Kind.TEXT, "rule (b)": Kind.TEXT}
        cells = [(links, row.get("a"), row.get("b")) for links, row in rows.items()]
        notes = dict.fromkeys(_drift_note(each.size) for each in self.exponents if each.drifting)
        return Report(
            "Nucleus exponent μ by the number of links",
            [("CPU time", f"{self.cpu_seconds:.1f} s"), ("seed", self.exponents[0].seed)],
            [Table.of(columns, cells)],
            [*notes, *[_PARTIAL] * self.partial],
        )

    @property
    def cpu_seconds(self) -> float:
        """The time spent on all the models, summed over the workers."""
        return sum(each.cpu_seconds for each in self.exponents)

    def record(self) -> dict[str, Any]:
        return {
            "seed": self.exponents[0].seed,
            "cpu_seconds": self.cpu_seconds,
            "partial": self.partial,
            "exponents": [each.record() for each in self.exponents],
        }

    def data_table(self) -> Table:
        return _estimates(self.exponents)


def _estimates(exponents: tuple[Exponent, ...]) -> Table:
    def row(each: Exponent) -> tuple[object, ...]:
        model, ends = each.model, each.range or (None, None)
        found = (each.estimate, each.stderr, each.bias, *ends, each.runs, *each.interval)
        return model.links, model.rule.name, *found, *(each.amplitude or (None, None))

    return Table.of(_COLUMNS, map(row, exponents))


def _drift_note(size: int | None) -> str:
    return (
        f"The slope is still drifting at N = {size:,}, so a range is given: it runs from the last "
        f"slope to the extrapolation. A larger {option('size')} narrows it."
    )
