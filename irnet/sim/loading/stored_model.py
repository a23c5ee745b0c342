"""Rebuild a model from its stored settings. A user's rule is stored only by its name."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NoReturn

from irnet.errors import InputError, option
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.support.numbers import rational

_USER_PREFIX = "user:"


@dataclass(frozen=True)
class StoredRule:
    """The traits of a user's `Rule` that a result reads. Any other attribute needs its function."""

    name: str
    directed: bool
    uses_redirect: bool
    yields: bool
    kind: ClassVar[str] = "user"

    def __getattr__(self, attribute: str) -> NoReturn:
        if attribute.startswith("_"):
            raise AttributeError(attribute)  # copy, pickle and IPython probe for optional methods
        raise InputError(
            f"a checkpoint stores only the name of the rule {self.name.removeprefix(_USER_PREFIX)};"
            f" create a Model with {option('rule')} set to the function itself"
        )

    def __str__(self) -> str:
        return self.name


class StoredModel(Model):
    """A model with a `StoredRule`. It describes a result, and cannot grow networks."""

    def __init__(
        self, rule: StoredRule, redirect: Fraction | str, links: int, start: Shape
    ) -> None:
        vars(self).update(rule=rule, redirect=redirect, directed=rule.directed, links=links)
        vars(self).update(start=start, start_names=tuple(range(start.size)))

    def with_redirect(self, redirect: Fraction | float | str) -> Model:
        r = "r" if redirect == "r" else rational(redirect, "redirect")
        return StoredModel(vars(self)["rule"], r, self.links, self.start)

    def with_default_start(self) -> Model:
        """Return the same rule, from the complete graph on ``links + 1`` nodes."""
        start = Shape.complete(self.links + 1)
        return StoredModel(vars(self)["rule"], self.redirect, self.links, start)


def restore_model(settings: Mapping[str, Any], *, yields: bool = False) -> Model:
    """Invert `Model.to_dict`. `yields` says whether a user's rule yields its hosts."""
    name, redirect, directed = settings["rule"], settings["redirect"], settings["directed"]
    links, start = settings["links"], Shape.of(map(tuple, settings["start"]))
    if not name.startswith(_USER_PREFIX):
        return Model(redirect=redirect, directed=directed, links=links, rule=name, start=start)
    rule = StoredRule(name, directed, uses_redirect=redirect is not None, yields=yields)
    return StoredModel(
        rule, rational(1 if redirect is None else redirect, "redirect"), links, start
    )
