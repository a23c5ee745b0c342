"""The simulated claims of the audit."""

from functools import cache, partial

import pytest

from irnet import Model, audit, simulate, tail
from irnet.verify import CLAIMS, Verdict, simulated_claims


def test_every_simulated_claim_is_in_the_audit_and_holds():
    assert set(simulated_claims.CLAIMS) <= set(CLAIMS)
    assert audit(simulated_claims.CLAIMS).unexpected == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Bins that IR fills are empty here.
def test_every_claim_fails_for_another_growth_rule(monkeypatch):
    smaller = {"HUB_SIZE": 1000, "HUB_RUNS": 2000, "SMALL": 100, "LARGE": 10_000}
    smaller |= {"TAIL_DEGREE": 12, "TWO_LINK_SIZES": (100, 1000, 10_000)}
    for name, value in smaller.items():
        monkeypatch.setattr(simulated_claims, name, value)
    for name in ("_scaled_hubs", "_groups"):
        fresh = cache(getattr(simulated_claims, name).__wrapped__)
        monkeypatch.setattr(simulated_claims, name, fresh)
    other = Model(redirect=0.5)

    def by_another_rule(*sizes, model=None, **options):
        """With two links, swap the rules."""
        swapped = model and Model(links=2, rule="b" if model.rule.name == "a" else "a")
        return simulate(*sizes, model=swapped or other, **options)

    monkeypatch.setattr(simulated_claims, "simulate", by_another_rule)
    monkeypatch.setattr(simulated_claims, "tail", partial(tail, model=other))
    entries = audit(simulated_claims.CLAIMS).claims
    assert len(entries) == len(simulated_claims.CLAIMS) > 0
    assert [(e.id, e.evidence) for e in entries if e.verdict != Verdict.FAILED] == []
