"""derive and check, as a user runs them."""

import csv
import json
from fractions import Fraction

import pytest
import sympy
from flint import fmpq

from irnet import derive
from irnet.results.result import FORMATS
from tests.formulas.drawing import N


def test_json_holds_formulas_that_sympy_reads(command):
    record = json.loads(command("derive", "one-defect", "--at", 6, "--format", "json").out)
    result = derive("one-defect")
    assert (record["value"], record["valid_from"]) == ("37/120", 5)
    read = {
        key: sympy.sympify(record[key], {"N": N})
        for key in ("expression", "recurrence", "asymptotic")
    }
    assert read["expression"].subs(N, 6) == sympy.Rational(37, 120)
    assert read["recurrence"].subs(N, 6) == result.recurrence.subs(N, 6)
    assert read["asymptotic"] == result.asymptotic


def test_two_hubs_have_no_expression(command):
    record = json.loads(command("derive", "two-hub", "--at", "3,2", "--format", "json").out)
    assert (record["expression"], record["value"]) == (None, "781/5184")
    assert abs(record["diagonal"]["value"] - 3.24132) < 1e-5


def test_values_past_4300_digits_are_written_in_full(command):
    record = json.loads(command("derive", "one-defect", "--at", "1e4", "--format", "json").out)
    wanted = derive("one-defect", at=10**4).value
    assert fmpq(record["value"]) == fmpq(wanted.numerator, wanted.denominator)
    assert len(command("derive", "one-defect", "--born", "1e4", "--redirect", "2/3").out) > 4300


def test_digits_reach_far_past_floats(command):
    out = command("derive", "star", "--redirect", "1/2", "--at", "1e12", "--digits", 5).out
    assert "8.3540e-301029995664" in out


def test_a_book_implies_its_links_unless_told_otherwise(command):
    def value(*options):
        return Fraction(
            json.loads(command("derive", "book", "--at", 7, "--format=json", *options).out)["value"]
        )

    assert (value(), value("--links", 3)) == (Fraction(1, 5), Fraction(1, 5))
    assert value("--links", 4) == Fraction(1, 3)
    assert value("--rule", "b") < value()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (("derive", "book-defect-c", "--at", 6), "18"),
        (("derive", "two-hub", "--redirect", "r", "--at", "1,1"), "h"),
        (("check", "star", "2/N"), "refuted"),
    ],
)
def test_every_format(command, arguments, shown, format):
    outcome = command(*arguments, "--format", format)
    assert (outcome.status, outcome.err) == (int(arguments[0] == "check"), "")
    assert shown in outcome.out
    if format == "csv":
        heading, row = csv.reader(outcome.out.splitlines())
        assert len(heading) == len(row)


def test_check_reports_its_counterexample(command):
    assert command("check", "path", "2/(N-1)!").status == 0
    outcome = command("check", "star", "2/(N-1)", "--from", 2, "--format", "json")
    assert outcome.status == 1
    assert json.loads(outcome.out)["counterexample"] == {"n": 2, "exact": "1", "claimed": "2"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("derive", "0-1,1-@0"), "character 7"),
        (("derive", "book-defect-b", "--at", 4), "at least 5 nodes"),
        (("derive", "two-hub", "--at", 4), "such as 3,2"),
        (("derive", "star", "--at", "3,2"), "must be a number"),
        (("derive", "star", "--links", 2), "1 link"),
        (("derive", "book", "--redirect", "1/2"), "does not combine"),
        (("derive", "star", "--born", 4), "one defect"),
        (("derive", "one-defect", "--born", "k", "--at", 9), "letter k"),
        (("derive", "star", "--redirect", "r", "--digits", 5), "a number for r"),
        (("check", "two-hub", "1"), "two-hub:2"),
        (("check", "star", "open('x','w')"), "unknown name"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, cause):
    assert command(*arguments).is_refusal(cause)
