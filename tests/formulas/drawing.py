"""Draws families with their models, and evaluates printed formulas with SymPy alone."""

from fractions import Fraction

import mpmath
import sympy
from hypothesis import strategies as st

from irnet import Model
from irnet.model.shapes import Shape

N, R = sympy.symbols("N r")


def grown(draw, shape, size, links):
    while shape.size < size:
        nodes = st.integers(0, shape.size - 1)
        shape = shape.joined_to(draw(st.sets(nodes, min_size=links, max_size=links)))
    return shape


@st.composite
def families(draw, most_nodes=7, redirects=(1, 1, 0, "1/2", "2/7", "r")):
    """A skeleton with a spine, and a model that may or may not be able to grow it."""
    links = draw(st.sampled_from([1, 1, 1, 2, 2, 3]))
    options = {"links": links, "rule": draw(st.sampled_from("ab"))}
    if links == 1:
        options |= {"redirect": draw(st.sampled_from(redirects)), "directed": draw(st.booleans())}
    start = Shape.complete(links + 1)
    if draw(st.integers(0, 3)) == 0:
        start = grown(draw, start, links + 3, links)
        if links == 1 and not options["directed"] and draw(st.booleans()):
            start = Shape.of([(0, 1), (1, 2), (2, 3), (0, 3)])
    skeleton = grown(draw, start, most_nodes - draw(st.sampled_from([0, 0, 1, 2, 4])), links)
    nodes = st.integers(0, skeleton.size - 1)
    likely = st.sampled_from([row for row in skeleton.neighbours if len(row) == links] or [[0]])
    spine = draw(likely | st.sets(nodes, min_size=links, max_size=links))
    spine = spine if len(spine) == links else range(links)
    edges = ",".join(f"{u}-{v}" for u, v in skeleton.edges)
    return f"{edges}@{','.join(map(str, spine))}", Model(start=start, **options)


def evaluated(text, size, redirect=Fraction(3, 7), definitions=()):
    """The value of a printed formula, to about 40 digits."""
    names = {"N": N}
    defined = {}
    for left, right in (sympy.sympify(each, names, evaluate=False).args for each in definitions):
        defined[left.func.__name__] = right

    def value(node, known):
        if node.is_Symbol:
            return known[node]
        if node.is_Rational or node.is_NumberSymbol:
            return mpmath.mpf(node.evalf(70))
        if isinstance(node, sympy.Sum | sympy.Product):
            *inner, (index, low, high) = node.limits
            body = node.func(node.function, *inner) if inner else node.function
            steps = range(int(value(low, known)), int(value(high, known)) + 1)
            gather = mpmath.fsum if isinstance(node, sympy.Sum) else mpmath.fprod
            return gather(value(body, known | {index: mpmath.mpf(step)}) for step in steps)
        parts = [value(each, known) for each in node.args]
        if node.func.__name__ in defined:
            return value(defined[node.func.__name__], known | {N: parts[0]})
        if node.is_Add or node.is_Mul:
            return (mpmath.fsum if node.is_Add else mpmath.fprod)(parts)
        if isinstance(node, sympy.harmonic):
            return mpmath.fsum(k ** -[*parts, 1][1] for k in mpmath.arange(1, parts[0] + 1))
        return getattr(mpmath, "power" if node.is_Pow else node.func.__name__)(*parts)

    with mpmath.workdps(60):
        return value(sympy.sympify(str(text), names), {N: mpmath.mpf(size), R: decimal(redirect)})


def decimal(exact, redirect=Fraction(3, 7)):
    exact = sympy.sympify(exact).subs(R, redirect)
    with mpmath.workdps(60):
        return mpmath.mpf(exact.p) / exact.q


def close(found, wanted, digits=35):
    return abs(found - wanted) <= abs(wanted) / 10**digits
