"""What a fit returns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from irnet.fitting.checks import Check, failed
from irnet.io.network import format_used_columns
from irnet.likelihood import Data, Maximum
from irnet.likelihood.probability import finite, log_text
from irnet.model import Model
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result
from irnet.support.rounding import to_error

SHOWN_FIRST = 10


class First(NamedTuple):
    """A node's chance of having come first. `tree` is its tree's title, if there are many."""

    node: Hashable
    probability: float
    tree: Hashable = None


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model at its likeliest r, with its number of fitted parameters and their penalty."""

    given: Model
    maximum: Maximum
    parameters: int
    penalty: float

    @property
    def model(self) -> Model:
        """The model with r in place, to six decimals."""
        if not self.parameters or self.redirect is None:
            return self.given
        return self.given.with_redirect(round(self.redirect, 6))

    @property
    def redirect(self) -> float | None:
        """The value of r, or None if the rule has none, or no r can grow the data."""
        return finite(self.maximum.redirect) if self.given.rule.uses_redirect else None

    @property
    def log_likelihood(self) -> float:
        """Ln L at that r."""
        return self.maximum.log_likelihood

    @property
    def score(self) -> float:
        """Ln L less the penalty."""
        return self.log_likelihood - self.penalty

    @property
    def name(self) -> str:
        """The model in words, without a fitted r."""
        return self.name_of(self.given, self.parameters > 0)

    @staticmethod
    def name_of(model: Model, is_free: bool) -> str:
        """Name a model, leaving out its r if that is fitted."""
        if is_free:
            return str(model.with_redirect("r")).replace(", any r", "")
        if model == Model(redirect=0):
            return "the random recursive tree"
        hides_r = model.rule.kind == "isotropic" and model.redirect == 1
        return str(model) + ", r = 1" * hides_r

    def redirect_text(self) -> str:
        """Write r to the digits that its interval supports."""
        if self.redirect is None or self.maximum.interval is None:
            return "" if self.redirect is None else f"{self.redirect:g}"
        return self.rounded(self.redirect)

    def rounded(self, r: float) -> str:
        """Write a value of r to the digits that the interval supports."""
        low, high = self.maximum.interval or (r, r)
        return to_error(r, (high - low) / 4)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON fields."""
        return {
            "name": self.name,
            "rule": self.given.rule.name,
            "directed": self.given.directed,
            "redirect": self.redirect,
            "interval": self.maximum.interval,
            "log_likelihood": finite(self.log_likelihood),
            "stderr": self.maximum.stderr,
            "parameters": self.parameters,
            "score": finite(self.score),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """The best model's r, its likelihood, and the nodes that may have come first.

    Attributes
    ----------
    models
        Each `FittedModel`, best first. Without a comparison there is one.
    checks
        After a comparison, each `Check` of the best model against simulation.
    columns
        If the data came from a table, the column of each role: source, target, order and by.
    skipped
        The networks that `skip_invalid` left out.
    """

    data: Data
    titles: Sequence[Hashable]
    models: Sequence[FittedModel]
    checks: list[Check] | None
    seed: int
    columns: Mapping[str, str]
    skipped: Sequence[Hashable]

    @property
    def model(self) -> Model:
        """The best model with its r in place, ready for `grow` or `simulate`."""
        return self.models[0].model

    @property
    def redirect(self) -> float | None:
        """The likeliest r, or the one held; None if the rule has no r."""
        return self.models[0].redirect

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of a fitted r, from the likelihood ratio."""
        return self.models[0].maximum.interval

    @property
    def redirect_stderr(self) -> float:
        """The Monte Carlo error of r, which the interval leaves out."""
        return self.models[0].maximum.redirect_stderr

    @property
    def log_likelihood(self) -> float:
        """The natural logarithm of the probability of the data, at that r."""
        return self.models[0].log_likelihood

    @property
    def stderr(self) -> float:
        """The Monte Carlo error of `log_likelihood`; 0 if it is exact."""
        return self.models[0].maximum.stderr

    @property
    def rejected(self) -> bool | None:
        """Whether simulation shows the best model to be bad; None without a comparison."""
        return None if self.checks is None else bool(failed(self.checks))

    @cached_property
    def first(self) -> list[First]:
        """The nodes that the data allow to be first, likeliest first, and tree by tree."""
        found = []
        chances = self.models[0].maximum.first
        for title, history, each in zip(self.titles, self.data.histories, chances, strict=True):
            order = np.argsort(-each.round(12), kind="stable")
            rows = zip(history.nodes[order].tolist(), each[order].tolist(), strict=True)
            found += [First(history.names[node], chance, title) for node, chance in rows]
        return found

    def report(self) -> Report:
        best = self.models[0]
        facts: list[tuple[str, object]] = []
        if self.redirect is not None:
            facts.append(("r", best.redirect_text()))
        if self.interval:
            facts.append(("95% interval", " to ".join(map(best.rounded, self.interval))))
        if self.redirect_stderr > 1e-7:
            facts.append(("Monte Carlo error of r", f"{self.redirect_stderr:.1g}"))
        facts.append(("log-likelihood", log_text(self.log_likelihood, self.stderr)))
        if self.stderr or self.checks:
            facts.append(("seed", self.seed))
        if self.columns:
            facts.append(("columns", format_used_columns(self.columns)))
        if self.skipped:
            facts.append(("networks skipped", len(self.skipped)))
        tables, notes = [], []
        if self.checks is not None:
            tables += [self._ranking(), self._checks()]
            notes.append(self._verdict())
        if self.interval == (0, 1):
            notes.append("The data are too few to rule out any r.")
        if len(self.titles) == 1:
            rows = [(node, f"{chance:.3f}") for node, chance, _ in self.first[:SHOWN_FIRST]]
            columns = {"node": Kind.TEXT, "probability": Kind.NUMBER}
            tables.append(Table.of(columns, rows, "The likeliest first nodes"))
        count, kind = len(self.titles), "tree" if best.given.grows_trees else "network"
        subject = f"A {kind} of" if count == 1 else f"{count:,} {kind}s with"
        return Report(
            f"{subject} {self.data.size:,} nodes, under {best.name}", facts, tables, notes
        )

    def data_table(self) -> Table:
        """Return the ranking if there is one, and else the first nodes."""
        if self.checks is not None:
            records = [{**each.to_dict(), "interval": None} for each in self.models]
            columns = dict.fromkeys(("name", "rule", "directed"), Kind.TEXT)
            numbers = ("redirect", "log_likelihood", "stderr", "parameters", "score")
            columns |= dict.fromkeys(numbers, Kind.NUMBER)
            return Table.of(columns, [[each[key] for key in columns] for each in records])
        columns = {"node": Kind.TEXT, "probability": Kind.NUMBER}
        if self.titles != [None]:
            columns["tree"] = Kind.TEXT
        return Table.of(columns, [first[: len(columns)] for first in self.first])

    def record(self) -> dict[str, Any]:
        record = {"model": self.model, "networks": len(self.titles), "nodes": self.data.size}
        for key in ("redirect", "interval", "redirect_stderr", "log_likelihood", "stderr", "seed"):
            record[key] = getattr(self, key)
        record |= {"columns": dict(self.columns), "skipped": list(self.skipped)}
        if self.checks is not None:
            checks = [check._asdict() for check in self.checks]
            record |= {"models": self.models, "checks": checks, "rejected": self.rejected}
        keys = First._fields[: 2 if self.titles == [None] else 3]
        return record | {"first": [dict(zip(keys, each, strict=False)) for each in self.first]}

    def _ranking(self) -> Table:
        columns = {"model": Kind.TEXT, "r": Kind.NUMBER, "log-likelihood": Kind.TEXT}
        columns |= dict.fromkeys(("penalty", "behind the best"), Kind.NUMBER)
        rows = [
            (
                each.name,
                each.redirect_text(),
                log_text(each.log_likelihood, each.maximum.stderr, decimals=2),
                f"{each.penalty:.1f}",
                finite(round(self.models[0].score - each.score, 1)),
            )
            for each in self.models
        ]
        return Table.of(columns, rows, "The models, best first")

    def _checks(self) -> Table:
        columns = {"observable": Kind.TEXT}
        columns |= dict.fromkeys(("observed", "expected", "spread", "p-value"), Kind.NUMBER)
        rows = [
            (name, *(to_error(each, spread) for each in (observed, mean, spread)), f"{p:.2g}")
            for name, observed, mean, spread, p in self.checks or ()
        ]
        return Table.of(columns, rows, "The best model against simulation")

    def _verdict(self) -> str:
        if missed := failed(self.checks or []):
            names = ", ".join(check.observable for check in missed)
            return f"Even the best of these models fits badly: simulation rejects it on {names}."
        return "Simulation does not reject the best model on these observables."
