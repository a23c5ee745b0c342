"""Gosper's algorithm, with coefficients that may depend on r.

SymPy's version takes seconds on the terms that arise here, and one derivation makes hundreds of
calls. Nothing rests on this module being right, since each solution is certified afterwards.
"""

from typing import NamedTuple

from irnet.formulas.algebra.rational import ONE, ZERO, N, Number, RationalFunction, is_whole, plain

# A closed form would hold a polynomial of this degree, as happens at r = 1/1000. A sum is shorter.
LONGEST_SHIFT = 64
ANY_SHIFT = range(-LONGEST_SHIFT, LONGEST_SHIFT + 1)


class Split(NamedTuple):
    """A ratio written as ``kernel(N) * shell(N + 1) / shell(N)``."""

    kernel: RationalFunction
    shell: RationalFunction


def split_shifts(ratio: RationalFunction, shifts: range = ANY_SHIFT) -> Split:
    """Cancel factors that differ by one of these shifts. Positive ones give a polynomial shell.

    >>> split_shifts((N - 1) / N)
    Split(kernel=1, shell=(1)/(N - 1))
    """
    factors = ratio.monic_factors[1]
    below = [factor for factor, power in factors for _ in range(-power)]
    kernel, shell = ratio, ONE
    for above in (factor for factor, power in factors for _ in range(power)):
        steps = [(step, factor) for factor in below if (step := _shift_between(above, factor))]
        if usable := [pair for pair in steps if pair[0] in shifts]:
            step, factor = min(usable, key=lambda pair: abs(pair[0]))
            below.remove(factor)
            kernel *= factor / above
            for offset in range(min(step, 0), max(step, 0)):
                shell *= factor.shift(offset) ** (1 if step > 0 else -1)
    return Split(kernel, shell)


def _shift_between(above: RationalFunction, below: RationalFunction) -> int | None:
    """Return the h with above(N) = below(N + h), for two monic polynomials."""
    degree = above.degree
    if below.degree != degree:
        return None
    step = plain((above.coefficient(degree - 1) - below.coefficient(degree - 1)) / degree)
    if is_whole(step) and abs(step) <= LONGEST_SHIFT and below.shift(int(step)) == above:
        return int(step)
    return None


def rational_solution(
    ahead: RationalFunction, behind: RationalFunction, source: RationalFunction
) -> RationalFunction | None:
    """Find a rational R with ``ahead(N) R(N+1) - behind(N) R(N) = source(N)``, if there is one.

    >>> rational_solution(N + 1, ONE, N)  # the sum of N N! is N!
    1
    """
    if not behind:
        return (source / ahead).shift(-1)
    # Only the denominator of the summand is factored, since its numerator can be long.
    kernel, shell = split_shifts(ahead / behind)
    summand = source * shell / behind
    poles = summand.denominator
    kernel, extra = split_shifts(kernel * poles / poles.shift(1), range(ANY_SHIFT.stop))
    above, below = kernel.numerator, kernel.denominator.shift(-1)
    polynomial = _polynomial_solution(above, below, summand.numerator * extra)
    return None if polynomial is None else polynomial * below / (extra * poles * shell)


def _polynomial_solution(
    above: RationalFunction, below: RationalFunction, target: RationalFunction
) -> RationalFunction | None:
    """Find a polynomial x with ``above x(N+1) - below x(N) = target``."""
    top = max(above.degree, below.degree)
    cancels = above.coefficient(top) == below.coefficient(top)
    gain = top - cancels
    # Where the leading terms cancel, one power of N may lose a second degree, and so be free.
    free: Number = (
        plain((below - above).coefficient(gain) / above.coefficient(top)) if cancels else None
    )

    def image(power: int) -> RationalFunction:
        return above * (N + 1) ** power - below * N**power

    def reduce(rest: RationalFunction) -> tuple[RationalFunction, RationalFunction]:
        found = ZERO
        for power in range(rest.degree - gain, -1, -1):
            if power != free and (leading := rest.coefficient(power + gain)):
                column = image(power)
                weight = leading / column.coefficient(power + gain)
                found, rest = found + N**power * weight, rest - column * weight
        return found, rest

    found, rest = reduce(target)
    if not rest:
        return found
    if is_whole(free) and 0 <= free <= LONGEST_SHIFT:
        lower, its_rest = reduce(image(int(free)))
        if its_rest and not (weight := rest / its_rest).involves("N"):
            return found + (N ** int(free) - lower) * weight
    return None
