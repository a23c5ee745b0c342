"""The rules whose exponent can be read off, with no simulation."""

from irnet.model import Model

_FIXED_SHARE = (
    "Every node is joined with a chance of at least a constant over N, so the nucleus is a fixed "
    "share of the network. 'irnet simulate' measures that share."
)
_STOPS = "A newcomer always joins a node that has children, so the nucleus stops growing."


def known_exponent(model: Model) -> tuple[float, str] | None:
    """Return μ and the reason for it, or None if it must be measured."""
    kind = model.rule.kind
    joins_target = kind in ("isotropic", "directed", "walk", "ancestor") and model.redirect != 1
    if joins_target or kind in ("preferential", "copy"):
        return 1.0, _FIXED_SHARE
    if kind in ("directed", "ancestor"):
        return 0.0, _STOPS
    return None
