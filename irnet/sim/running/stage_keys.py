"""The key of every stage of a Monte Carlo job.

A key seeds the stage's random streams and names its totals in a checkpoint. So these strings are
stored data: editing one changes the result of every seed, and orphans the runs in users' files.
Progress labels are separate, and may change freely.
"""

import re

from irnet.model import Model

PILOT_KEY = "pilot"


def format_simulation_key(number: int, model_count: int) -> str:
    """Return the key of the simulation with this `number`, counted from 1, in a sweep."""
    return f"simulating {number} of {model_count}" if model_count > 1 else "simulating"


def format_tail_trial_key(copies: int) -> str:
    """Return the key of the trial that measures the variance of a population of `copies`."""
    return f"trying {copies} copies"


def parse_tail_trial_key(key: str) -> int | None:
    """Return the copies in a key from `format_tail_trial_key`, or None for any other key."""
    match = re.fullmatch(r"trying (\d+) copies", key)
    return int(match[1]) if match else None


def format_tail_estimate_key(copies: int) -> str:
    """Return the key of the runs that `tail` averages, each a population of `copies`."""
    return f"averaging {copies} copies"


def format_exponent_key(model: Model, *, default_start: bool = False) -> str:
    """Return the key of the runs of `model`, or of the added runs from its `default_start`."""
    key = f"μ for M = {model.links} ({model.rule.name})"
    return f"{key}, default start" if default_start else key
