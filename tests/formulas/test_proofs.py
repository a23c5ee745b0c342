"""Proofs and formulas as people read them."""

import csv
import json
import shutil
import subprocess

import pytest
import sympy

from irnet import Model, derive
from irnet.formulas.algebra.printing import formula_of
from tests.formulas.drawing import N, R

CASES = [
    ("one-defect", Model()),
    ("path", Model(rule="preferential")),
    ("two-hub:2", Model(redirect="r")),
    ("book-defect-c", Model(links=2)),
    ("0-1,1-2,0-2@0", Model()),
    ("two-hub", Model()),
    ("variance:degree-count:2", Model(directed=True, redirect="r")),
    ("mean:degree-count:3", Model(redirect=0)),
    ("mean:edges", Model(rule="copy", redirect="1/2")),
]


def equations_of(result):
    rows = json.loads(result.render("json"))["proof"]
    names = {"N": N, "Q": sympy.Function("Q")}
    for row in filter(lambda row: row["equation"], rows):
        left, right = sympy.sympify(row["equation"].replace("Eq(", "Tuple("), names)
        yield row["step"], left, right


@pytest.mark.parametrize(("subject", "model"), [CASES[0], *CASES[2:4], *CASES[6:]])
def test_sympy_confirms_each_identity_of_a_proof(subject, model):
    equations = list(equations_of(derive(subject, model=model, proof=True)))
    identities = [left - right for _, left, right in equations if not left.atoms(sympy.Function)]
    assert identities
    assert not any(each.subs({N: 101, R: sympy.Rational(3, 7)}) for each in identities)


def test_the_proof_of_one_defect_has_every_step(command):
    text = " ".join(command("derive", "one-defect", "--proof", "--at", 6).out.split())
    for step in (
        "P(N) = 4/(3(N − 1)) + 8 Γ(N − 5/2)/(3√π Γ(N))",
        "the value is 37/120",
        "joins node 0 with probability (2N − 5)/(2N)",
        "joins node 1 with probability 1/(N(N − 1))",
        "q(N) = Q(N)/(N − 3)!",
        "q(N + 1) = (2N − 5) q(N)/(2N) + q₁(N)/N",
        "4/(3N) = (2N − 5)/(2N) · 4/(3(N − 1)) + 1/N · 2/(N − 1)",
        "Q(3) = 2",
    ):
        assert step in text


@pytest.mark.parametrize("format", ["csv", "json", "markdown", "latex"])
def test_every_format_holds_the_proof(command, format):
    out = command("derive", "mean:leaves", "--redirect", 0, "--proof", "--format", format).out
    assert "induction" in out
    if format == "csv":
        assert {len(row) for row in csv.reader(out.splitlines())} == {3}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    for proof in (True, False):
        documents = [derive(s, model=model, proof=proof).render("latex") for s, model in CASES]
        opening = documents[0].partition(r"\section")[0]
        bodies = (each.removeprefix(opening).replace(r"\end{document}", "") for each in documents)
        (tmp_path / "all.tex").write_text(text := opening + "".join(bodies) + r"\end{document}")
        assert "[U+" not in text
        words = ["pdflatex", "-halt-on-error", "all.tex"]
        subprocess.run(
            words, cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL
        )


@pytest.mark.parametrize(
    ("subject", "options", "shown"),
    [
        ("path", {}, "2/(N − 1)!"),
        ("path", {"rule": "preferential"}, "1/(N − 2)!"),
        ("star", {"redirect": "1/2"}, "2^(3 − N)"),
        ("mean:leaves", {"redirect": 0}, "N/2 + 1/(N − 1)"),
        ("book", {"links": 2}, "6/((N − 2)(N − 1))"),
    ],
)
def test_formulas_read_as_mathematics(subject, options, shown):
    assert formula_of(derive(subject, model=Model(**options)).expression) == shown


def test_a_subfamily_is_called_by_its_name_and_starts_at_a_probability():
    equations = derive("two-hub:3").equations
    assert [name for name, _, _ in equations] == ["two-hub:3", "two-hub:2", "one-defect", "star"]
    for name, _, start in equations:
        assert start.rhs == derive(name).exact(int(start.lhs.args[0]))
