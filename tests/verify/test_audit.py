"""The audit's engine and its exact claims. Each layer tests the claims that it adds."""

import json
from functools import partial

import pytest

from irnet import Model, audit, check, derive
from irnet.model.branches import Replay
from irnet.verify import (
    CLAIMS,
    Claim,
    Finding,
    Verdict,
    audits,
    ensemble_claims,
    family_claims,
    moment_claims,
)
from irnet.verify.claim import consistent

EXACT_CLAIMS = (*ensemble_claims.CLAIMS, *family_claims.CLAIMS, *moment_claims.CLAIMS)


def test_every_exact_claim_gets_its_expected_verdict():
    result = audit(EXACT_CLAIMS)
    assert result.unexpected == []
    evidence = {entry.id: entry.evidence for entry in result.claims}
    assert "7/24" in evidence["one-defect-sum"]
    assert "13/72" in evidence["two-hub-recurrence"]
    assert "17/90" in evidence["book-defect-c-sum"]
    assert "from N = 9" in evidence["book-defect-order"]
    assert "6/5" in evidence["stars-commoner"]


def test_ids_are_distinct():
    assert len({claim.id for claim in CLAIMS}) == len(CLAIMS)


def test_audit_refutes_claims_under_another_rule(command, monkeypatch):
    def call_with_other_redirect(function, *arguments, model=None, **options):
        return function(*arguments, model=(model or Model()).with_redirect("1/2"), **options)

    def derive_preferential(subject, *, model, **options):
        return derive(subject, model=Model(rule="preferential"), **options)

    monkeypatch.setattr(family_claims, "check", partial(call_with_other_redirect, check))
    monkeypatch.setattr(family_claims, "derive", partial(call_with_other_redirect, derive))
    monkeypatch.setattr(moment_claims, "derive", derive_preferential)
    ids = ["star", "path", "one-defect-sum", "two-hub-step", "directed-star"]
    outcome = command("verify", *ids, "recursive-tree-degrees", "--format", "json")
    assert outcome.status == 1
    claims = json.loads(outcome.out)["claims"]
    assert [(c["id"], c["evidence"]) for c in claims if c["verdict"] != "failed"] == []


def test_audit_detects_rule_changed_in_one_engine(monkeypatch):
    def redirect_lopsidedly(net):
        return net.choose(lambda: [(True, 999, 1000), (False, 1, 1000)])

    monkeypatch.setattr(Replay, "redirects", redirect_lopsidedly)
    star, rate = audit(["star", "directed-rate"]).claims
    assert (star.verdict, rate.verdict) == (Verdict.ERROR, Verdict.FAILED)
    assert "differs from brute force at N = 4" in star.evidence


N, K = family_claims.N, moment_claims.K
SUM = "Sum({}, (M, 4, N-1))".format(family_claims.BOOK_DEFECT_B.format(k="M"))
FALSE_CLAIMS = {
    Verdict.PROVED: [
        lambda: family_claims._formula("star", "2/(N-1) + binomial(N, 900)", 3),
        lambda: family_claims._step("book", (N - 1) / N * family_claims.P(N)),
    ],
    Verdict.EXACT: [
        lambda: family_claims._formula("book-defect-b", f"{SUM} + binomial(N, 30)", 5),
        lambda: family_claims._equal_hubs(power=2),
    ],
    Verdict.ASYMPTOTIC: [
        lambda: family_claims._leading_terms({"one-defect": 2 / N}, 20),
        lambda: family_claims._essential_singularity(-1),
        lambda: moment_claims.degree_law(2 / 3**K, Model(redirect=0), 2),
        lambda: moment_claims.directed_degree_law(2 + 1 / moment_claims.R, 2),
    ],
    Verdict.SIMULATION: [lambda: consistent(1.05, 0.01, target=1)],
    Verdict.CORRECTED: [
        # The correction does not mend the first, and the second needs none.
        lambda: family_claims._with_earliest_twice("one-defect", "1/(N^2*{k})", 3),
        lambda: family_claims._with_earliest_twice("book-defect-b", family_claims.BOOK_DEFECT_B, 4),
    ],
}


@pytest.mark.parametrize("expected", sorted(set(Verdict) - {Verdict.FAILED, Verdict.ERROR}))
def test_a_false_claim_of_each_kind_fails(expected):
    result = audit(Claim("false", "", "", expected, test) for test in FALSE_CLAIMS[expected])
    assert {entry.verdict for entry in result.claims} == {Verdict.FAILED}


def test_audit_distinguishes_exception_from_refutation():
    result = audit([Claim("false", "", "", Verdict.FAILED, lambda: 1 / 0)])
    assert (result.claims[0].verdict, result.passed) == (Verdict.ERROR, False)


def test_the_list_runs_no_claim(command, monkeypatch):
    monkeypatch.setattr(audits, "_finding", None)
    listed = json.loads(command("verify", "--list", "--format", "json").out)["claims"]
    assert [each["id"] for each in listed] == [claim.id for claim in CLAIMS]
    assert "A linear graph" in command("verify", "--list").out


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        (lambda: Finding(Verdict.EXACT, "to 9"), "expected 'proved', found 'exact to N'"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_any_other_verdict_exits_with_one(command, monkeypatch, test, shown):
    monkeypatch.setattr(
        audits, "CLAIMS", [Claim("new", "It holds.", "trial", Verdict.PROVED, test)]
    )
    outcome = command("verify")
    assert outcome.status == 1
    assert shown in outcome.out


@pytest.mark.parametrize("format", ["table", "csv", "json", "markdown", "latex"])
def test_every_format(command, format):
    outcome = command("verify", "star", "--format", format)
    assert (outcome.status, "proved" in outcome.out) == (0, True)


def test_an_unknown_claim_is_refused(command):
    assert command("verify", "stra").is_refusal("did you mean 'star'")


def test_an_estimate_is_consistent_only_within_its_error():
    assert consistent(1.03, 0.01, target=1).verdict == Verdict.SIMULATION
    assert consistent(1.05, 0.01, target=1).verdict == Verdict.FAILED
    assert consistent(float("nan"), 0.01, target=1).verdict == Verdict.FAILED


def test_an_estimate_too_noisy_to_fail_does_not_pass():
    assert consistent(1, 0.05, target=1).verdict == Verdict.FAILED
    assert consistent(1, 0.05, target=1, within=0.25).verdict == Verdict.SIMULATION
