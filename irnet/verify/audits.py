"""Runs the claims, and compares each verdict with the one that it expects."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TextIO

from irnet.errors import unknown_name
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result, choose_format
from irnet.support.progress import track
from irnet.verify import (
    ensemble_claims,
    exponent_claims,
    family_claims,
    module_claims,
    moment_claims,
    simulated_claims,
)
from irnet.verify.claim import MODULE_PAPER, NETWORK_PAPER, Claim, Finding, Verdict

_GATHERED = (
    *ensemble_claims.CLAIMS,
    *moment_claims.CLAIMS,
    *family_claims.CLAIMS,
    *simulated_claims.CLAIMS,
    *exponent_claims.CLAIMS,
    *module_claims.CLAIMS,
)
CLAIMS = tuple(
    sorted(_GATHERED, key=lambda c: (c.source != NETWORK_PAPER, c.source != MODULE_PAPER))
)

LINE_WIDTH = 100
CAVEAT = (
    "Our copies of the papers lack their display equations and figures, so each formula is "
    "checked as the text describes it."
)


class Entry(NamedTuple):
    """A claim, and what its check found."""

    id: str
    statement: str
    method: str
    verdict: Verdict
    evidence: str
    expected: Verdict
    source: str


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """The verdict on each claim. `irnet.audit` makes one."""

    claims: tuple[Entry, ...]

    @property
    def unexpected(self) -> list[Entry]:
        """The claims whose verdict is not the one that they state."""
        return [entry for entry in self.claims if entry.verdict != entry.expected]

    @property
    def passed(self) -> bool:
        """Whether every verdict is the expected one."""
        return not self.unexpected

    def report(self) -> Report:
        shown = ("id", "statement", "method", "verdict", "evidence")
        tables = [
            Table.of(
                dict.fromkeys(shown, Kind.TEXT),
                [entry[: len(shown)] for entry in self.claims if entry.source == source],
                source,
            )
            for source in dict.fromkeys(entry.source for entry in self.claims)
        ]
        counts = Counter(entry.verdict for entry in self.claims)
        surprises = [
            f"{e.id}: expected '{e.expected}', found '{e.verdict}'." for e in self.unexpected
        ]
        return Report(
            "Audit of the papers' claims",
            [(verdict.value, counts[verdict]) for verdict in Verdict if counts[verdict]],
            tables,
            [CAVEAT, *(surprises or ["Every verdict is the expected one."])],
        )

    def record(self) -> dict[str, Any]:
        return {"passed": self.passed, "claims": self.data_table()}

    def data_table(self) -> Table:
        return Table.of(dict.fromkeys(Entry._fields, Kind.TEXT), self.claims)

    def write(self, stream: TextIO, format: str = "table", *, rows: int | None = None) -> None:
        """Write every claim. As text each is a paragraph, since sentences make a poor table."""
        if choose_format(format) != "table":
            return super().write(stream, format)
        report, source = self.report(), None
        lines = [report.title]
        for entry in self.claims:
            if entry.source != source:
                source = entry.source
                lines += ["", source, "-" * len(source)]
            lines += ["", f"{entry.id}: {entry.verdict}"]
            for text in (entry.statement, f"Method: {entry.method}", f"Found: {entry.evidence}"):
                lines += textwrap.wrap(
                    text, LINE_WIDTH, initial_indent="  ", subsequent_indent="    "
                )
        lines += ["", *(f"{count:>3}  {verdict}" for verdict, count in report.facts), ""]
        lines += [textwrap.fill(note, LINE_WIDTH) for note in report.notes]
        stream.writelines(f"{line}\n" for line in lines)


@dataclass(frozen=True, repr=False)
class ClaimList(Result):
    """The claims, unchecked. `list_claims` makes one."""

    claims: tuple[Claim, ...]

    def report(self) -> Report:
        rows = [(claim.id, claim.expected, claim.statement) for claim in self.claims]
        columns = dict.fromkeys(("id", "expected", "statement"), Kind.TEXT)
        return Report("The claims that the audit checks", tables=[Table.of(columns, rows)])

    def record(self) -> dict[str, Any]:
        return {"claims": self.data_table()}

    def data_table(self) -> Table:
        columns = dict.fromkeys(("id", "statement", "method", "expected", "source"), Kind.TEXT)
        return Table.of(
            columns, ([getattr(each, name) for name in columns] for each in self.claims)
        )


def list_claims(claims: Iterable[str | Claim] | str | None = None) -> ClaimList:
    """List the claims without checking them.

    Parameters
    ----------
    claims
        As for `audit`.

    Returns
    -------
    ClaimList
        Each claim's id, statement, method and expected verdict.

    Examples
    --------
    >>> list_claims("path").claims[0].statement
    'A linear graph has probability 2/(N−1)!.'
    """
    chosen = CLAIMS if claims is None else [claims] if isinstance(claims, str) else claims
    return ClaimList(tuple(_named(each) if isinstance(each, str) else each for each in chosen))


def audit(claims: Iterable[str | Claim] | str | None = None) -> Audit:
    """Check the claims of the papers, each by computation.

    Parameters
    ----------
    claims
        The ids of the claims to check, or claims of your own. By default, all of `CLAIMS`.

    Returns
    -------
    Audit
        Each claim's verdict and evidence, and whether all are the expected ones.

    Examples
    --------
    >>> audit(["star"]).claims[0].verdict.value
    'proved'
    """
    resolved = list_claims(claims).claims
    entries = []
    with track("Audit", len(resolved)) as advance:
        for claim in resolved:
            found = _finding(claim)
            entries.append(
                Entry(claim.id, claim.statement, claim.method, *found, claim.expected, claim.source)
            )
            advance(1)
    return Audit(tuple(entries))


def _named(name: str) -> Claim:
    known = {claim.id: claim for claim in CLAIMS}
    if name not in known:
        raise unknown_name("claim", name, known)
    return known[name]


def _finding(claim: Claim) -> Finding:
    # A check that breaks has not refuted its claim, and must not hide the other verdicts.
    try:
        return claim.test()
    except Exception as error:
        return Finding(Verdict.ERROR, f"the check stopped: {type(error).__name__}: {error}")
