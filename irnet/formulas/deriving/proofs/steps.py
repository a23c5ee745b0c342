"""What a proof says: the claim, where the recurrences come from, and the induction."""

from collections import Counter

import sympy
from sympy import Expr

from irnet.formulas.algebra.expressions import SIZE, Writer, expression_of
from irnet.formulas.algebra.rational import ONE, Number
from irnet.formulas.algebra.sequences import Sequence, with_sources
from irnet.formulas.algebra.solving import Solution
from irnet.formulas.deriving.moments import MomentSystem
from irnet.formulas.deriving.proofs import families, moments
from irnet.formulas.deriving.proofs.documents import Equation, Lines, Side, Step, say
from irnet.formulas.deriving.skeletons import FamilySystem
from irnet.formulas.deriving.systems import System


def proof_steps(
    system: System, solutions: dict[Sequence, Solution], valid_from: int, compared: range
) -> list[Step]:
    """Return the steps that prove a system's formula."""
    claim = Step("Claim", list(_claim(system, solutions[system.sequence], valid_from)))
    if isinstance(system, FamilySystem):
        last_node, title, reason = families.last_node(system), "Symmetry", families.symmetry(system)
        system = families.renamed(system, "q")
    else:
        assert isinstance(system, MomentSystem)
        last_node, title, reason = moments.last_node(system), "Averaging", moments.averaging(system)
    recurrences = (system.recurrence(each).args for each in reversed(_unknown_sequences(system)))
    return [
        claim,
        Step("1. The last node", list(last_node)),
        Step(f"2. {title}", [*reason, *(Equation.of(*sides) for sides in recurrences)]),
        Step("3. Solution", list(_solution(system, solutions))),
        Step("4. First values", list(_first_values(system, solutions, compared))),
    ]


def _claim(system: System, solution: Solution, valid_from: int) -> Lines:
    writer = Writer(solution.combination, most_sums=1)
    yield say("For every {},", valid_from <= SIZE)
    yield Equation.of(system.written(system.sequence), writer.combination(solution.combination))
    if definitions := writer.definitions():
        yield say("where")
        yield from (Equation.of(*each.args) for each in definitions)


def _unknown_sequences(system: System) -> list[Sequence]:
    return [s for s in system.sequences if s in system.unknowns or s in system.products]


def _term_names(solutions: dict[Sequence, Solution]) -> dict[Sequence, Expr]:
    terms = with_sources(term for solution in solutions.values() for term in solution.combination)
    named = (term for term in terms if not term.is_constant)
    return {term: sympy.Function(f"T{index}") for index, term in enumerate(named, 1)}


def _solution(system: System, solutions: dict[Sequence, Solution]) -> Lines:
    names = _term_names(solutions)

    def written(combination: dict[Sequence, Number]) -> Side:
        return [
            [expression_of(c, times=names[t](SIZE) if t in names else sympy.S.One)]
            for t, c in combination.items()
        ]

    for term, name in names.items():
        first = Equation.of(name(term.base), expression_of(term.first))
        yield say("Define {} by {} and", name(SIZE), first)
        yield Equation([[name(SIZE + 1)]], written(term.step))
    writer = Writer(solutions[system.sequence].combination, most_sums=1)
    for term in solutions[system.sequence].combination:
        if term in names:
            yield say("Written out as in the claim,")
            yield Equation.of(names[term](SIZE), writer.combination({term: ONE}))
    for sequence in _unknown_sequences(system):
        solution = solutions[sequence]
        yield say("For {}, try", solution.base <= SIZE)
        yield Equation([[system.written(sequence)]], written(solution.combination))
        for term, identity in _identities(sequence, solutions).items():
            part = "multiples of {}" if term in names else "rational terms"
            formulas = [names[term](SIZE)] if term in names else []
            if list(map(Counter, identity.left)) == list(map(Counter, identity.right)):
                yield say(f"In its recurrence, the {part} are the same on both sides.", *formulas)
            else:
                yield say(f"In its recurrence, the {part} agree, since", *formulas)
                yield identity


def _identities(
    sequence: Sequence, solutions: dict[Sequence, Solution]
) -> dict[Sequence, Equation]:
    """Put the solutions into one recurrence, and compare the multiples of each term."""
    identities: dict[Sequence, Equation] = {}

    def add(term: Sequence, side: int, *factors: Number) -> None:
        if all(factors):
            identities.setdefault(term, Equation([], []))[side].append(
                list(map(expression_of, factors))
            )

    for term, coefficient in solutions[sequence].combination.items():
        for earlier, weight in term.step.items():
            add(earlier, 0, coefficient.shift(1), weight)
    for source, weight in sequence.step.items():
        for term, coefficient in solutions[source].combination.items():
            add(term, 1, weight, coefficient)
    return identities


def _first_values(system: System, solutions: dict[Sequence, Solution], compared: range) -> Lines:
    def value(sequence: Sequence, size: int) -> Equation:
        return Equation.of(system.written(sequence, size), expression_of(sequence.at(size)))

    if isinstance(system, FamilySystem):
        yield say(
            "At the start, {} is the number of automorphisms of the starting graph, and 0 for any "
            "other graph. The sum of step 1 gives it at each later size.",
            sympy.Symbol("Q"),
        )
    else:
        yield say("At {} nodes the counts are known, and do not vary.", system.smallest)
    for sequence in _unknown_sequences(system):
        base, later = sequence.base, solutions[sequence].base
        text, formulas = "We have {}", [value(sequence, base)]
        if isinstance(system, FamilySystem):
            weight = sequence.first * system.subfamilies[sequence].generic_automorphisms(base)
            name = families.renamed(system, "Q").written(sequence, base)
            text, formulas = text + ", so {}", [Equation.of(name, expression_of(weight)), *formulas]
        if later > base:
            text, formulas = (
                text + ", and by the recurrence {}",
                [*formulas, value(sequence, later)],
            )
        yield say(text + ", as the solution gives.", *formulas)
    yield say(
        "No denominator vanishes at a later size, so the claim follows by induction on {}.", SIZE
    )
    if compared:
        yield say(f"The result also equals brute force at {compared[0]} to {compared[-1]} nodes.")
