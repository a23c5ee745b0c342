"""The commands that prove: derive, check and verify."""

from typing import Annotated, Any

import typer

import irnet
from irnet.cli.model import GivenModelOptions
from irnet.cli.output import Emit
from irnet.families import NAMES, names_a_moment, parse_family
from irnet.model import Model
lazy from irnet.verify import list_claims

FamilyName = Annotated[
    str,
    typer.Argument(
        metavar="FAMILY",
        help=f"{', '.join(NAMES)}; EDGES@SPINE, as in 0-1,1-2,1-3@0; "
        "or mean:OBSERVABLE or variance:OBSERVABLE, as in mean:leaves.",
    ),
]


def derive(
    family: FamilyName,
    emit: Emit,
    given: GivenModelOptions,
    at: Annotated[
        str | None, typer.Option(metavar="N", help="Give the exact value; for two-hub, at M,N.")
    ] = None,
    digits: Annotated[
        str | None, typer.Option(metavar="D", help="Give the value as a decimal, also at 1e12.")
    ] = None,
    terms: Annotated[str, typer.Option(metavar="T", help="Terms of the large-N expansion.")] = "3",
    born: Annotated[
        str | None,
        typer.Option(metavar="K", help="Only a defect made at this size; or the letter k."),
    ] = None,
    proof: Annotated[
        bool, typer.Option("--proof", help="Write out the proof, to be checked by hand.")
    ] = False,
) -> None:
    """Derive a probability, a mean or a variance from the growth rule, and prove it for all N."""
    model = _model_for(family, given)
    emit(
        irnet.derive(family, model=model, terms=terms, at=at, digits=digits, born=born, proof=proof)
    )


def check(
    family: FamilyName,
    expression: Annotated[
        str,
        typer.Argument(metavar="EXPRESSION", help="A formula in N, such as '2/(N-1)!'; or LaTeX."),
    ],
    emit: Emit,
    given: GivenModelOptions,
    first: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="N", help="Where the claim starts; by default, where derive's does."
        ),
    ] = None,
    last: Annotated[
        str | None,
        typer.Option("--to", metavar="N", help="How far to compare values, failing a proof."),
    ] = None,
) -> None:
    """Prove or refute a formula of your own. A refutation exits with 1."""
    result = irnet.check(
        family, expression, model=_model_for(family, given), first=first, last=last
    )
    emit(result)
    if result.verdict == "refuted":
        raise typer.Exit(1)


def verify(
    emit: Emit,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Only these claims.")
    ] = None,
    list_only: Annotated[
        bool, typer.Option("--list", help="List the claims without checking them.")
    ] = False,
) -> None:
    """Audit the claims of the papers. A verdict other than the one expected exits with 1."""
    if list_only:
        return emit(list_claims(ids or None))
    result = irnet.audit(ids or None)
    emit(result)
    if not result.passed:
        raise typer.Exit(1)


def _model_for(family: str, given: dict[str, Any]) -> Model:
    """Return the model that the family implies, with the user's options over it."""
    implied = {} if names_a_moment(family) else parse_family(family).options
    return Model(**{**implied, **given})


COMMANDS = {"derive": derive, "check": check, "verify": verify}
