"""Decimals neither change nor depend on the precision that the caller has set."""

import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest

from irnet import check, derive

CALLS = [
    lambda digits: derive("one-defect").decimal(9, digits),
    lambda digits: derive("one-defect").decimal(10**12, digits),
    lambda digits: derive("book-defect-b").decimal(10**6, digits),
    lambda digits: derive("two-hub").decimal(20, 30, digits),
    lambda digits: check("star", f"2/(N-1) + exp(-{digits}N)").render(),
]


@pytest.mark.parametrize("call", CALLS)
def test_decimal_never_sets_global_mpmath_precision(call, monkeypatch):
    expected = str(call(30))

    def record_assignment(context, name, value):
        if context is mpmath.mp:
            assignments.append(name)
        object.__setattr__(context, name, value)

    assignments = []
    with mpmath.workdps(3), monkeypatch.context() as patch:
        patch.setattr(mpmath.MPContext, "__setattr__", record_assignment, raising=False)
        actual = str(call(30))
    assert (actual, assignments) == (expected, [])


def test_concurrent_decimals_equal_serial_ones():
    def evaluate(task):
        derivation, digits = task
        return str(derivation.decimal(10**6, digits))

    def create_tasks():
        return [(derive("book-defect-b"), digits) for digits in (5, 80, 20, 60) * 2]

    expected, tasks = list(map(evaluate, create_tasks())), create_tasks()
    precisions, interval = (mpmath.mp.prec, flint.ctx.prec), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(4) as executor:
            assert list(executor.map(evaluate, tasks)) == expected
    finally:
        sys.setswitchinterval(interval)
    assert (mpmath.mp.prec, flint.ctx.prec) == precisions


def test_decimal_is_an_ordinary_mpf():
    value = derive("star").decimal(10**6 + 1, 40)
    assert isinstance(value, mpmath.mpf)
    with mpmath.workdps(50):
        assert abs(value * 500_000 - 1) < 1e-40
