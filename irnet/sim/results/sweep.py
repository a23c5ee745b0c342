"""The result of `simulate` for several values of r."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
lazy from scipy.linalg import block_diag

from irnet.model import Model
from irnet.results.report import Report, Table
from irnet.results.result import Result
from irnet.sim.results.simulation import Simulation, only_table
from irnet.sim.results.tables import Reader, stacked, with_constants
from irnet.sim.running.moments import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result):
    """Independent simulations of models that differ only in r. Each table has r as a column.

    Attributes
    ----------
    simulations
        One for each of the `models`, in their order; fewer if the sweep was interrupted.
    """

    simulations: tuple[Simulation, ...]
    models: tuple[Model, ...]

    @property
    def redirects(self) -> list[Fraction]:
        """The r of each simulation."""
        return [Fraction(each.model.redirect) for each in self.simulations]

    @property
    def seed(self) -> int:
        """The seed that repeats the whole sweep."""
        return self.simulations[0].seed

    @property
    def partial(self) -> bool:
        """Whether the sweep was interrupted."""
        return len(self.simulations) < len(self.models) or self.simulations[-1].partial

    def means(self, name: str | None = None) -> Floats:
        """Return the mean of one observable, indexed by r and size."""
        return np.array([each.means(name) for each in self.simulations])

    def stderrs(self, name: str | None = None) -> Floats | None:
        """Return the standard errors of `means`."""
        errors = [each.stderrs(name) for each in self.simulations]
        return None if any(each is None for each in errors) else np.array(errors)

    def intervals(self, name: str | None = None) -> Floats:
        """Return the 95% intervals of `means`, indexed by r, size, and low or high end."""
        return np.array([each.intervals(name) for each in self.simulations])

    def report(self) -> Report:
        first, last = self.simulations[0], self.simulations[-1]
        runs = f"{first.requested_runs:,} for each r"
        if self.partial:
            runs += f"; stopped after {last.runs:,} at r = {last.model.redirect}"
        model = first.model.with_redirect("r") if first.model.rule.uses_redirect else first.model
        title = f"{'Partial sweep' if self.partial else 'Sweep'} of {model}".replace(", any r", "")
        facts = [("runs", runs), ("seed", str(self.seed)), ("sampler", self._samplers)]
        tables = list(self._tables("people").values())
        return replace(first.report(), title=title, facts=facts, tables=tables)

    def record(self) -> dict[str, Any]:
        records = [each.record() for each in self.simulations]
        blocks = [record["covariance"] for record in records]
        return {
            **records[0],
            "model": self.models[0].to_dict()
            | {"redirect": [str(m.redirect) for m in self.models]},
            "sampler": self._samplers,
            "runs": self.simulations[-1].runs,
            "partial": self.partial,
            "covariance": None if any(each is None for each in blocks) else block_diag(*blocks),
            **self._tables("json"),
        }

    def data_table(self) -> Table:
        return only_table(self._tables("csv"))

    @property
    def _samplers(self) -> str:
        return ", ".join(dict.fromkeys(each.sampler for each in self.simulations))

    def _tables(self, reader: Reader) -> dict[str, Table]:
        parts: dict[str, list[Table]] = {}
        for each, r in zip(self.simulations, self.redirects, strict=True):
            before = {"redirect": r if reader == "people" else float(r)}
            after = each.constants(self.partial) if reader == "csv" else {}
            for name, table in each.tables(reader).items():
                parts.setdefault(name, []).append(with_constants(table, before, after))
        return {name: stacked(tables) for name, tables in parts.items()}
