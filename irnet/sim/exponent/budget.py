"""How large the networks of an estimate are, and how much work it needs at the least."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from irnet.errors import InputError, TooLargeError, option, setting
from irnet.model import Model
from irnet.sim.exponent.slopes import FITTED_DOUBLINGS
from irnet.sim.samplers import Sampler, choose_sampler
from irnet.support.numbers import rational, whole_number
from irnet.support.resources import free_memory, require_memory, worker_count

LEAST_RUNS = 100
"""With fewer, a standard error is itself uncertain by about a tenth or more."""

DEFAULT_SECONDS_FOR_A_MODEL = 10
MOST_SECONDS = 10**8
MOST_RUNS = 10**12
LARGEST_SIZE = 2**32

# Below the least, the generator's base is too small for its bias to shrink steadily.
GENERATOR_LEAST_SIZE, GENERATOR_SIZE = 2**18, 2**24
SLOPES_SIZE = 2**18
# Rule (a) costs only its nucleus, so it goes on until that is about as large as SLOPES_SIZE.
ONE_TARGET_SIZES = {2: 2**23, 3: 2**20, 4: 2**19}

# Nominal costs, so that chunks and refusals are the same on every machine.
_PILOT_SECONDS = 0.5
_CHUNK_SECONDS = 0.05
_FEATURE_SECONDS_FOR_A_NODE = 2e-7
_FEATURE_BYTES_FOR_A_NODE = 3000


class Plan(NamedTuple):
    """A model, and the largest size to which its runs grow."""

    model: Model
    size: int

    @classmethod
    def of(cls, model: Model, size: int | str | None, default: int | None = None) -> Plan:
        """Check the size that was asked for, or choose one."""
        if model == Model():
            least, usual = GENERATOR_LEAST_SIZE, GENERATOR_SIZE
        else:
            least, usual = 2 * model.start.size << FITTED_DOUBLINGS, SLOPES_SIZE
            if model.rule.kind == "one-target":
                usual = ONE_TARGET_SIZES.get(model.links, usual)
        chosen = max(least, default or usual)
        n = chosen if size is None else whole_number(size, "the size", least=least)
        if n > LARGEST_SIZE:
            raise TooLargeError(f"the size must be at most {LARGEST_SIZE:,}")
        return cls(model, n)

    @property
    def from_default_start(self) -> Plan:
        """The plan that measures the same rule's μ."""
        model = self.model
        if model.has_default_start:
            return self
        redirect = model.redirect if model.rule.uses_redirect else None
        plain = Model(rule=model.rule, links=model.links, redirect=redirect)
        return Plan.of(plain, None if plain == Model() else self.size)

    @property
    def uses_generator(self) -> bool:
        """Whether the variance-reduced estimator applies: to plain IR from one edge."""
        return self.model == Model()

    @property
    def runs_in_a_chunk(self) -> int:
        """Enough runs to hide the cost of a chunk, and few enough to stop on time."""
        return min(math.ceil(_CHUNK_SECONDS / self._seconds_for_a_run), LEAST_RUNS)

    @property
    def least_seconds(self) -> int:
        """The time that one core needs for an honest error bar."""
        pilot = _PILOT_SECONDS * self.uses_generator
        return math.ceil(pilot + LEAST_RUNS * self._seconds_for_a_run)

    def workers_that_fit(self, workers: int | None) -> int:
        """Refuse a network that memory cannot hold, and grow fewer at once if that helps."""
        needed = self._sampler.memory + _FEATURE_BYTES_FOR_A_NODE * self._nodes_with_features
        require_memory(needed, f"a network of {self.size:,} nodes")
        return max(1, min(worker_count(workers), free_memory() // needed))

    @property
    def _seconds_for_a_run(self) -> float:
        features = _FEATURE_SECONDS_FOR_A_NODE * self._nodes_with_features
        return self._sampler.nanoseconds / 1e9 + features

    @property
    def _nodes_with_features(self) -> int:
        return self._sampler.stored * self.uses_generator

    @property
    def _sampler(self) -> Sampler:
        return choose_sampler(self.model, [self.size])


class Budget(NamedTuple):
    """The wall-clock seconds for all the models together, or else the runs for each."""

    seconds: float | None
    runs: int | None

    @classmethod
    def of(
        cls, seconds: float | str | None, runs: int | str | None, plans: Sequence[Plan]
    ) -> Budget:
        """Read a budget, and refuse one that is too small for these plans."""
        least_seconds = sum(plan.least_seconds for plan in plans)
        if seconds is not None and runs is not None:
            raise InputError(f"give {option('seconds')} or {option('runs')}, not both")
        if runs is not None:
            _checked("runs", runs, LEAST_RUNS, MOST_RUNS)
            return cls(None, whole_number(runs, "runs"))
        if seconds is None:
            return cls(max(least_seconds, DEFAULT_SECONDS_FOR_A_MODEL * len(plans)), None)
        return cls(_checked("seconds", seconds, least_seconds, MOST_SECONDS), None)


def _checked(keyword: str, value: object, least: int, most: int) -> float:
    amount = rational(value, keyword)
    if amount < least:
        raise InputError(
            f"{str(value).strip()} is too small for an honest error bar; "
            f"the smallest budget that works is {setting(keyword, least)}"
        )
    if amount > most:
        raise TooLargeError(f"{keyword} must be at most {most:,}")
    return float(amount)
