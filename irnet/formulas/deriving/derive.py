"""`derive`: from a family or a moment, and a model, to a proved formula."""

from dataclasses import replace
from typing import Literal, overload

from irnet.errors import InputError, TooLargeError, option
from irnet.families import Family, family_and_model, names_a_moment
from irnet.formulas.algebra.asymptotics import MOST_TERMS, most_terms
from irnet.formulas.algebra.values import read_digits
from irnet.formulas.deriving.derivation import Derivation
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.moments import Moment
from irnet.formulas.deriving.proving import proved_family, proved_moment, proved_part
from irnet.formulas.deriving.two_hubs import TwoHubs, derive_two_hubs, read_leaves
from irnet.model import Model
from irnet.support.numbers import whole_number


@overload
def derive(  # type: ignore[overload-overlap]
    family: Literal["two-hub"],
    *,
    model: Model | None = None,
    at: str | tuple[int, int] | None = None,
    digits: int | str | None = None,
    proof: bool = False,
) -> TwoHubs: ...


@overload
def derive(
    family: str | Family | Moment,
    *,
    model: Model | None = None,
    terms: int | str = 3,
    at: int | str | None = None,
    digits: int | str | None = None,
    born: int | str | None = None,
    proof: bool = False,
) -> Derivation: ...


def derive(
    family: str | Family | Moment,
    *,
    model: Model | None = None,
    terms: int | str = 3,
    at: int | str | tuple[int, int] | None = None,
    digits: int | str | None = None,
    born: int | str | None = None,
    proof: bool = False,
) -> Derivation | TwoHubs:
    """Derive a probability, a mean or a variance from the growth rule, and prove it for all N.

    Parameters
    ----------
    family
        A name such as ``"one-defect"``; or ``"EDGES@SPINE"``: that graph, padded to N nodes by
        nodes that join every spine node; or ``"mean:OBSERVABLE"`` or ``"variance:OBSERVABLE"``.
    model
        By default isotropic redirection, with the links that the family implies.
    terms
        The terms of the large-N expansion.
    at
        A size at which to evaluate, or for ``"two-hub"`` the two numbers of leaves.
    digits
        Give the value as a decimal with this many digits, and likewise the constants.
    born
        For a family with one defect: only the part whose defect was made at this size, which may
        be the symbol ``"k"``.
    proof
        Show and save the result as a proof that can be checked by hand.

    Returns
    -------
    Derivation or TwoHubs
        The recurrence, its solution and its expansion; for ``"two-hub"``, a `TwoHubs`.

    Examples
    --------
    >>> derive("star").expression
    2/(N - 1)
    >>> derive("0-1,1-2,1-3@0", at=6).value
    Fraction(1, 9)
    >>> derive("mean:leaves", model=Model(redirect=0), at=10).value
    Fraction(46, 9)
    """
    subject: Family | Moment
    if isinstance(family, Moment) or names_a_moment(family):
        subject, model = Moment.parse(family), model or Model()
    else:
        subject, model = family_and_model(family, model)
    count = whole_number(terms, "the number of terms", least=1)
    if count > MOST_TERMS:
        raise TooLargeError(f"the number of terms must be at most {MOST_TERMS}, not {count}")
    places = None if digits is None else read_digits(digits, model)
    if born is not None and (isinstance(subject, Moment) or subject.name == "two-hub"):
        raise InputError(f"{option('born')} needs a family that grows with one defect")
    if born is not None and proof:
        raise InputError(f"{option('proof')} is for the whole family: leave out {option('born')}")
    growth = Growth(model)
    result: Derivation | TwoHubs
    if isinstance(subject, Family) and subject.name == "two-hub":
        leaves = None if at is None else read_leaves(at)
        result = replace(derive_two_hubs(growth), at=leaves, digits=places, shows_proof=proof)
    else:
        size = None if at is None else whole_number(at, "the size N", least=1)
        if isinstance(subject, Moment):
            result = proved_moment(subject, growth)
        else:
            result = proved_family(subject, growth)
            result = result if born is None else proved_part(result, growth, born)
        if count > (most := most_terms(result.solution, model.symbolic)):
            raise TooLargeError(f"the expansion of {subject} may have at most {most} terms here")
        result = replace(result, terms=count, at=size, digits=places, shows_proof=proof)
    # A size that is out of reach is refused here, and not when the result is first shown.
    _ = result.value
    return result
