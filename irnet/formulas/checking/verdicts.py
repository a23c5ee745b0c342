"""The result of checking a formula."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from irnet.families import Family
from irnet.formulas.algebra.values import Exact, for_people, for_programs
from irnet.formulas.deriving.derivation import title_of
from irnet.formulas.deriving.moments import Moment
from irnet.model import Model
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result

COMPARED_DIGITS = 200


class Counterexample(NamedTuple):
    """The smallest size at which a formula is wrong. `claimed` is None where it is undefined."""

    n: int
    exact: Exact
    claimed: Exact | None


@dataclass(frozen=True, repr=False)
class Check(Result):
    """The verdict on a formula. `irnet.check` makes one.

    Attributes
    ----------
    verdict
        ``"proved"`` for every N from `first`; ``"checked"`` only up to `last`; or ``"refuted"``.
    asymptotically_right
        Whether a refuted formula over the true value tends to 1; None if that is undecided.
    exact_comparison
        False if some value could be compared only as a decimal.
    redirects
        Where r is a symbol and the formula could be compared only at numbers: those numbers, or
        the one at which the counterexample holds.
    """

    family: Family | Moment
    model: Model
    expression: str
    verdict: Literal["proved", "checked", "refuted"]
    first: int
    last: int | None = None
    counterexample: Counterexample | None = None
    asymptotically_right: bool | None = None
    exact_comparison: bool = True
    redirects: tuple[Fraction, ...] = ()

    def report(self) -> Report:
        facts: list[tuple[str, object]] = [("claim", f"{self.expression} for N ≥ {self.first}")]
        title = title_of(str(self.family), self.family, self.model)
        if self.counterexample is not None:
            n, exact, claimed = self.counterexample
            far = {True: "still right", False: "wrong", None: "not decided"}
            facts += [
                (
                    "verdict",
                    f"refuted at N = {n}" + "".join(f" and r = {r}" for r in self.redirects),
                ),
                ("exact", for_people(exact)),
                ("claimed", "undefined" if claimed is None else for_people(claimed)),
                ("asymptotically", far[self.asymptotically_right]),
            ]
        elif self.verdict == "checked":
            how = "exactly" if self.exact_comparison else f"to {COMPARED_DIGITS} digits"
            if self.redirects:
                some = f"{len(self.redirects)} values of r"
                title, how = title.replace("any r", some), f"{how}, at {some} only"
            facts.append(("verdict", f"checked to N = {self.last}, {how}; this is not a proof"))
        else:
            facts.append(("verdict", "proved: identical to the certified solution"))
        return Report(title, facts)

    def record(self) -> dict[str, Any]:
        record = {
            "family": str(self.family),
            "model": self.model,
            "expression": self.expression,
            "verdict": self.verdict,
            "from": self.first,
        }
        if self.verdict == "checked":
            record |= {"checked_to": self.last, "exact_comparison": self.exact_comparison}
        if self.counterexample is not None:
            fields = self.counterexample._asdict().items()
            record["counterexample"] = {name: for_programs(value) for name, value in fields}
            record["asymptotically_right"] = self.asymptotically_right
        if self.redirects:
            record["redirects"] = self.redirects
        return record

    def data_table(self) -> Table:
        columns = dict.fromkeys(("family", "expression", "verdict"), Kind.TEXT)
        columns |= dict.fromkeys(("from", "checked_to", "n"), Kind.NUMBER)
        columns |= dict.fromkeys(("exact", "claimed", "asymptotically_right"), Kind.FORMULA)
        record = self.record()
        return Table.of(
            columns, [list(map((record | record.get("counterexample", {})).get, columns))]
        )
