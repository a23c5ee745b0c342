"""Derives, solves and certifies, and then compares the formula with brute force.

The certificate proves that a formula solves its recurrence. The comparison guards the step before
it, from the rule to the recurrence. A formula that fails either is withheld.
"""

from collections.abc import Iterable
from dataclasses import replace

from irnet.errors import ExactnessError, option
from irnet.families import Family
from irnet.formulas.algebra.rational import Number
from irnet.formulas.algebra.solving import solve
from irnet.formulas.deriving import brute_force
from irnet.formulas.deriving.births import Births
from irnet.formulas.deriving.derivation import Derivation
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.moments import Moment, moment_system
from irnet.formulas.deriving.paths import path_system
from irnet.formulas.deriving.skeletons import skeleton_system
from irnet.formulas.deriving.systems import System
from irnet.model import Model
from irnet.support.numbers import whole_number

COMPARED_SIZES = 3
LARGEST_COPIED_DEGREE = 6


def proved_family(family: Family, growth: Growth) -> Derivation:
    """Derive the probability of a family that has one member of each size."""
    growth.require_fixed_links()
    system = (path_system if family.skeleton is None else skeleton_system)(family, growth)
    result = _solved(family, growth, system)
    sizes = range(result.valid_from, result.valid_from + COMPARED_SIZES)
    return _compared(result, ((size, growth.probability(family.shape(size))) for size in sizes))


def proved_part(whole: Derivation, growth: Growth, born: int | str) -> Derivation:
    """Derive the part of a family whose defect was made at one size, or at the symbol k."""
    assert isinstance(whole.family, Family)
    births = Births(whole.family, whole.system, growth)
    for size in whole.compared:
        parts = (births.at(birth).at(size) for birth in range(births.earliest, size))
        require_agreement(whole.name, size, sum(parts), whole.system.at(size))
    if str(born).strip().lower() in ("k", "m"):
        system, amplitude = births.in_general()
        return replace(_solved(whole.family, growth, system), born="k", amplitude=amplitude)
    birth = whole_number(born, option("born"))
    return replace(_solved(whole.family, growth, births.at(birth)), born=birth)


def proved_moment(moment: Moment, growth: Growth) -> Derivation:
    """Derive a mean or a variance."""
    model = growth.model
    result = _solved(moment, growth, moment_system(moment, growth))
    if model.links_vary and model.start.degrees[0] > LARGEST_COPIED_DEGREE:
        # A hub's neighbours can be copied in too many ways. Only the first value needs the start.
        proved_moment(moment, Growth(Model(rule=model.rule, redirect=model.redirect)))
        return result
    last = max(result.valid_from, moment.degree or 0) + COMPARED_SIZES
    return _compared(result, brute_force.moments(moment, growth, last))


def require_agreement(subject: object, size: object, derived: Number, direct: Number) -> None:
    """Withhold a result that brute force contradicts."""
    if derived != direct:
        raise ExactnessError(
            f"the formula derived for {subject} differs from brute force at N = {size}, "
            "so it is withheld"
        )


def _solved(subject: Family | Moment, growth: Growth, system: System) -> Derivation:
    return Derivation(subject, growth.model, system, solve(system.sequence))


def _compared(result: Derivation, direct: Iterable[tuple[int, Number]]) -> Derivation:
    sizes = []
    for size, value in direct:
        source = result.solution if size >= result.valid_from else result.system
        require_agreement(result.name, size, source.at(size), value)
        sizes.append(size)
    return replace(result, compared=range(sizes[0], sizes[-1] + 1))
