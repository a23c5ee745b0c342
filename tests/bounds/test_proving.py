import json
from fractions import Fraction
from functools import cache
from itertools import pairwise

import pytest

from irnet.bounds import exponent_bounds, proving, verifier
from irnet.bounds.builder.plans import PLANS
from irnet.errors import ExactnessError, InputError, TooLargeError

# From Can Uzay, github.com/uzay-eth/friend-tree-exponent.
SIMULATED = Fraction("0.56572366")


@cache
def widest():
    return exponent_bounds(1e-3, workers=2)


def test_the_widest_interval_already_rounds_to_the_papers_value():
    assert Fraction("0.5655") <= widest().lower < SIMULATED < widest().upper < Fraction("0.5665")
    assert widest().width <= PLANS[0].width


def test_the_workers_do_not_change_the_result():
    assert exponent_bounds("1/1000", workers=1) == widest()


def test_every_format_holds_the_exact_bounds():
    record, lines = json.loads(widest().render("json")), widest().render().splitlines()
    facts = dict(line.split() for line in lines if line.startswith(("lower", "upper")))
    cells = dict(zip(*(row.split(",") for row in widest().render("csv").split()), strict=True))
    for end in ("lower", "upper"):
        assert {Fraction(each[end]) for each in (record, facts, cells)} == {getattr(widest(), end)}


def test_the_verifiers_bounds_are_rounded_outwards(monkeypatch):
    monkeypatch.setattr(proving, "build", lambda *_: None)
    monkeypatch.setattr(verifier, "lower_bound", lambda *_: Fraction(2, 3))
    monkeypatch.setattr(verifier, "upper_bound", lambda *_: Fraction(2, 3) + Fraction(1, 15000))
    bounds = exponent_bounds(1e-3)
    assert (bounds.lower, bounds.upper) == (Fraction("0.6666666666"), Fraction("0.6667333334"))


def test_a_rejected_certificate_gives_no_result(monkeypatch):
    monkeypatch.setattr(verifier, "ROUNDING", 1e-9)
    with pytest.raises(ExactnessError, match="rejected"):
        exponent_bounds(1e-3)


def test_every_plan_is_sound_and_dearer_than_the_wider_ones():
    for plan in PLANS:
        verifier.check_cutoffs(plan.cutoffs)
    assert all(a.width > b.width and a.memory < b.memory for a, b in pairwise(PLANS))


@pytest.mark.parametrize("width", [0, -1, "wide", float("nan")])
def test_a_width_that_is_no_positive_number_is_refused(width):
    with pytest.raises(InputError, match="width="):
        exponent_bounds(width)


def test_a_width_out_of_reach_is_refused_with_the_best_that_fits(monkeypatch):
    monkeypatch.setattr(proving, "free_memory", lambda: PLANS[1].memory)
    for width, cause in ((1e-12, "narrower than any"), (PLANS[-1].width, "of memory")):
        with pytest.raises(TooLargeError, match=f"{cause}.* fits is {PLANS[1].width:g}"):
            exponent_bounds(width)
