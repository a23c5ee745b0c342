"""The steps of a proof that lead from the growth rule to a moment's recurrences."""

import sympy
from sympy import Expr, Symbol

from irnet.formulas.algebra.expressions import SIZE, expression_of
from irnet.formulas.deriving.moments import Linear, MomentSystem
from irnet.formulas.deriving.proofs.documents import Lines, say


def last_node(system: MomentSystem) -> Lines:
    """List what the newcomer can do, with its probability in a given network."""
    variables, events, _, rates = system.process
    for variable in variables:
        gain = f" Every newcomer adds {variable.gain} to it." if variable.gain else ""
        yield say(f"Let {{}} be {variable.meaning}.{gain}", Symbol(variable.name))
    if rates is not None:
        k = Symbol("k")
        yield say(
            "In any network of {} nodes, the rule joins a given node of degree {} with probability "
            + ("{}, and the root with {} more." if rates.root else "{}."),
            *(
                SIZE,
                k,
                sympy.factor(expression_of(rates.slope) * k + expression_of(rates.intercept)),
            ),
            *[expression_of(rates.root)] * bool(rates.root),
        )
    # Without rates, the newcomer makes a number of links, of which only the mean is needed.
    how = " with probability {}. That" if rates else ", on average {} of them. Each"
    for description, probability, jumps in events:
        changes = ("adds 1 to {}" if jump > 0 else "takes 1 from {}" for jump in jumps.values())
        yield say(
            f"The newcomer {description}{how} {', '.join(changes)}.",
            _written(probability),
            *(Symbol(variable.name) for variable in jumps),
        )


def averaging(system: MomentSystem) -> Lines:
    """Say how the recurrences follow from those events."""
    named = [each for each in reversed(system.sequences) if each in system.unknowns]
    meanings = ", ".join(f"{{}} for the {system.unknowns[each].meaning}" for each in named)
    yield say(f"Write {meanings}.", *map(system.written, named))
    yield say("Each mean gains the average change of its count, which is linear in the means.")
    if system.unknowns[system.sequence].name == "V":
        yield say(
            "A covariance gains the covariance of each count with the other's change, and that of "
            "the two changes. The events exclude one another, so the mean product of two changes "
            "is again linear. A product of two means obeys the product of their recurrences."
        )
    yield say("So for {},", system.smallest <= SIZE)


def _written(function: Linear) -> Expr:
    names = {x: Symbol(x.name) if x else sympy.S.One for x in function}
    return sympy.Add(*(expression_of(c, times=names[x]) for x, c in function.items()))
