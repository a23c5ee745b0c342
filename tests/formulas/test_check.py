"""Conjectures, and the parser that reads them."""

import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from irnet import InputError, Model, check, derive
from irnet.formulas.algebra.printing import formula_of
from irnet.formulas.checking.evaluation import Evaluator
from irnet.formulas.checking.parsing import parse
from tests.formulas.drawing import N, families

ANY_R = Model(redirect="r")
ONE_DEFECT = "4/(3(N−1)) + (8/3)Γ(N−5/2)/(√π Γ(N))"


@pytest.mark.parametrize(
    ("family", "expression", "model"),
    [
        ("star", "2/(N-1)", None),
        ("star", 2 / (N - 1), None),
        ("star", "2(N-2)!/(N-1)!", None),
        ("star", "Product((1+r(n-2))/n, (n,3,N-1))", ANY_R),
        ("star", "2 r^(N-2) rf(1/r, N-2)/gamma(N)", ANY_R),
        ("star", "0.5**(N-3)", Model(redirect=0.5)),
        ("path", "2/(N-1)!", None),
        ("path", "2(2-r)^(N-3)/factorial(N-1)", ANY_R),
        ("one-defect", ONE_DEFECT, None),
        ("one-defect", "4/(3(N-1)) + 8(2N-7)!!/(3*2^(N-3)*(N-1)!)", None),
        ("book", "3/C(N-1, 2)", None),
        ("book", "6/(N²-3N+2)", None),
        ("0-1,1-2,0-2@0", "0", None),
        ("path", r"\prod_{k_{2}=3}^{N-1} \frac{1}{k_2}", None),
        ("book", "6/ff(n-1, 2)", None),
        ("book", r"$B_N = \dfrac{3}{\binom{N-1}{2}}$.", None),
        ("book", r"{3 \over {n-1 \choose 2}}", None),
        ("path", r"\[ P(N) = \frac2{\left(N-1\right)!} \]", None),
        ("path", r"2\,(2-r)^{N-3} \cdot \frac{1}{\Gamma(N)}", ANY_R),
        ("star", r"\prod_{k=3}^{N-1} \frac{1 + rk - 2r}{k}", ANY_R),
        ("star", r"\frac{\sqrt[3]{8}\,\ln e}{N-1}\left\lfloor\frac32\right\rfloor", None),
        ("one-defect", r"\frac4{3(N-1)} + \frac{8\Gamma(N-\frac52)}{3\sqrt\pi\,\Gamma(N)}", None),
    ],
)
def test_true_formulas_are_proved(family, expression, model):
    assert check(family, expression, model=model).verdict == "proved"


@pytest.mark.parametrize(
    ("family", "expression", "n", "claimed", "asymptotic"),
    [
        ("star", "2/N", 3, "2/3", True),
        ("star", "1/(N-1)", 3, "1/2", False),
        ("star", "2.000000000000000000001/(N-1)", 3, "1.0000000000000000000005", False),
        ("star", "2(1+(-1)^N)/N", 3, "0", False),
        ("star", "2/(N-1) + 1/(N-300)!", 300, "301/299", True),
        ("star", "2/(N-1) + binomial(N, 400)", 400, "401/399", False),
        ("star", "2/(N-1) + floor(N/700)", 700, "701/699", False),
        ("star", "2/(N-1) + (N-3)(N-4)(N-5)/N^9", 6, f"{2 * 6**8 + 5}/{5 * 6**8}", True),
        ("star", "2/(N-1)*(N-20*25)/(N-20*25)", 500, None, True),
        ("path", "2/N!", 3, "1/3", False),
        ("one-defect", "4/(3N)", 5, "4/15", True),
        ("one-defect", "Sum(2Γ(k-1)Γ(N-5/2)/(Γ(k-3/2)Γ(N)), (k,3,N-1))", 5, "7/24", None),
        ("book-defect-c", "36/N^3", 6, "1/6", True),
    ],
)
def test_wrong_formulas_get_their_smallest_counterexample(
    family, expression, n, claimed, asymptotic
):
    result = check(family, expression)
    assert result.verdict == "refuted"
    assert result.counterexample == (n, derive(family).exact(n), claimed and Fraction(claimed))
    assert result.asymptotically_right is asymptotic


def test_an_irrational_error_is_refuted_however_small():
    assert check("star", "2/(N-1) + exp(-1000N)").counterexample.n == 3


@pytest.mark.parametrize(
    ("factor", "claimed"),
    [
        ("ceiling(log(8+10^(-200))/log(2))/3", "4/3"),
        ("floor(log(10^200-1)/log(10))/200", "199/200"),
        ("floor(sqrt(10^400-1) - 10^200 + 1)", "0"),
        ("ceiling(exp(1e-300))", "2"),
        ("floor(1 - abs(log(8-10^(-200)) - log(8)))", "0"),
    ],
)
def test_no_rounded_number_decides(factor, claimed):
    assert check("star", f"2/(N-1)*{factor}").counterexample == (3, 1, Fraction(claimed))


def test_exact_logarithms_cancel():
    assert check("star", "2/(N-1)*ceiling(log(8)/log(2))/3").verdict == "proved"


ZERO = "((sqrt(2)+sqrt(3))^2 - 5 - 2sqrt(6))"


@pytest.mark.parametrize("factor", [f"(1+floor({ZERO}))", f"{ZERO}/{ZERO}", f"(1+0 sqrt({ZERO}))"])
def test_what_intervals_cannot_settle_is_undecided(factor):
    with pytest.raises(InputError, match="undecided at N = 3"):
        check("star", f"2/(N-1)*{factor}")


STAR_IN_R = "Product((1+r(n-2))/n, (n,3,N-1))"


@pytest.mark.parametrize(
    "error",
    ["floor(2r)", "floor(r)", "ceiling(r) - 1", "abs(r - 1/50) - r + 1/50", "0 log(r - 1/9)"],
)
def test_a_formula_that_is_wrong_at_some_r_is_refuted_there(error):
    result = check("star", f"{STAR_IN_R} + {error}", model=ANY_R)
    (r,) = result.redirects
    assert f"and r = {r}" in result.render()
    assert result.counterexample.exact == derive("star", model=Model(redirect=r)).exact(3)


def test_a_few_values_of_r_are_not_called_any_r():
    result = check("star", f"{STAR_IN_R} + floor(r/2)", model=ANY_R, last=5)
    assert (result.verdict, len(result.redirects)) == ("checked", 25)
    assert "any r" not in result.render()


def test_a_formula_that_is_right_at_one_r_only_is_refuted():
    assert check("path", "2/(N-1)!", model=ANY_R).counterexample.n == 4


def test_a_claim_that_starts_past_the_exact_values_is_refused():
    with pytest.raises(InputError, match="reach only"):
        check("star", "1", model=ANY_R, first=5000)


def test_the_start_of_a_claim_matters():
    assert check("one-defect", ONE_DEFECT, first=4).counterexample == (
        4,
        Fraction(1, 3),
        Fraction(2, 3),
    )
    assert check("star", "2/(N-1) + binomial(5, N)", first=6).verdict == "checked"


def test_agreement_without_a_certificate_is_not_called_a_proof():
    result = check("book-defect-b", derive("book-defect-b").expression, last=40)
    assert (result.verdict, result.last, result.exact_comparison) == ("checked", 40, True)
    assert "proved" not in result.render()
    reflected = check("star", "gamma(1/3) gamma(2/3) √3/(pi (N-1))", last=5)
    assert (reflected.verdict, reflected.exact_comparison) == ("checked", False)


@given(families(most_nodes=5))
def test_a_derived_formula_passes_and_its_shift_does_not(drawn):
    text, model = drawn
    result = derive(text, model=model)
    verdict = check(text, result.expression, model=model, last=result.valid_from + 4).verdict
    assert verdict == ("proved" if result.closed else "checked")
    shown = formula_of(result.expression)
    for pasted in (shown, shown.latex, sympy.latex(result.expression)):
        assert check(text, pasted, model=model, last=result.valid_from + 2).verdict == verdict
    if result.expression.has(N):
        assert check(text, result.expression.subs(N, N + 1), model=model).verdict == "refuted"


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("__import__('os').getcwd()", "character 1 .*unknown name"),
        ("N.real", "character 2"),
        ("[N for N in (1,)]", "character 4"),
        ("2/(x-1)", "character 4 .*unknown name"),
        ("2/(N-r)", "r needs redirect="),
        ("2/(N-1", "at the end"),
        ("2/*N", "character 3"),
        ("2/(N-1) + 0n", "character 12 .*the size is N"),
        ("N P(N) = 2", "character 8"),
        (r"\input{/etc/passwd}", "character 1 .*unknown name"),
        (r"\frac{2}", "at the end"),
        ("6/(N-1)(N-2)", "ambiguous"),
        ("9^9^9", "tower"),
        ("(N!)!", "tower"),
        ("2^gamma(N)", "tower"),
        ("((9^99)^99)^99", "bits"),
        ("N^1e99", "bits"),
        ("1e99999", "out of range"),
        ("(1e9 N)!", "factorial"),
        ("Sum(1/k, (k, 1, 1e9))", "steps"),
        ("(" * 1000 + "N" + ")" * 1000, "deep"),
        ("√" * 1000 + "N", "deep"),
        ("N+" * 20_000, "characters"),
        ("", "expected a number"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_expressions_are_refused(expression, cause):
    with pytest.raises(InputError, match=cause):
        check("star", expression)


PIECES = st.sampled_from(
    [
        *"N0129+-*/^!(),. \n²√πrk",
        "**",
        "!!",
        "{",
        "}",
        "_",
        "H",
        "=",
        r"\frac",
        r"\sum_{k=1}^",
        "gamma(",
        "Sum(",
        ",(k,1,N))",
        "1e9",
        "(N-3)",
    ]
)
FORMULAS = st.recursive(
    st.sampled_from(["N", "r", "0", "1", "-1", "3", "1/2", "pi", "(N-4)", "1e30", "1e-30"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [f"({{}}){sign}({{}})" for sign in "+-*/^"]
            + [
                f"{name}({{}})"
                for name in ("gamma", "sqrt", "exp", "log", "floor", "harmonic", "abs")
            ]
            + ["({})!!", "C({},{})", "rf({},{})", "Sum(k*{},(k,1,{}))", "Product(k+{},(k,{},N))"]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


POLYNOMIALS = st.recursive(
    st.sampled_from(["N", "1", "3", "(N-3)", "(N-4)"]),
    lambda inner: st.builds("({}{}{})".format, inner, st.sampled_from("+-*"), inner),
    max_leaves=5,
)


@given(
    error_term=POLYNOMIALS,
    texts=st.lists(st.text(max_size=20) | st.lists(PIECES).map("".join) | FORMULAS, max_size=12),
)
def test_check_decides_valid_text_and_otherwise_raises_one_line(error_term, texts):
    # The degree is at most 5, so only the zero polynomial vanishes at six sizes.
    wrong_sizes = [n for n in range(3, 9) if sympy.sympify(error_term, {"N": n}) != 0]
    result = check("star", f"2/(N-1) + {error_term}")
    assert result.verdict == ("refuted" if wrong_sizes else "proved")
    assert not wrong_sizes or result.counterexample.n == wrong_sizes[0]
    for text in texts:
        try:
            result = check("star", text, model=ANY_R if "r" in text else None)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert json.loads(result.render("json"))["verdict"] == result.verdict
            assert (result.verdict == "refuted") == (result.counterexample is not None)


ARITHMETIC = st.recursive(
    st.sampled_from(["N", "2", "3", "7"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}+{}", "{}-{}", "{}*{}", "{}/{}", "-{}", "({})", "({})**2", "({})**-1"]),
        inner,
        inner,
    ),
)


@given(ARITHMETIC)
def test_precedence_is_the_usual_one(text):
    expected = sympy.sympify(text.replace("N", "101"))
    assume(expected.is_Rational)
    assert Evaluator().at(parse(text), 101) == expected


@pytest.mark.parametrize(
    "expression", ["C(0, 0/0)", "gamma(abs(1/0))", "2^abs(1/0)", "harmonic(sqrt(log(0)))"]
)
def test_a_function_of_infinity_is_undefined(expression):
    assert check("star", expression).counterexample.claimed is None
