from decimal import Context, Decimal
from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from irnet.support.numbers import decimal_text


@given(st.fractions(), st.integers(-400, 400), st.integers(16, 60))
@example(100, 0, 20)
@example(0, 0, 20)
def test_rounding_agrees_with_decimal_division(value, power, digits):
    value *= Fraction(10) ** power
    exact = Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator))
    assert decimal_text(value, digits) == f"{exact:.{digits}g}"
