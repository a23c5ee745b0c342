"""Rebuild the result of `exponent` or `exponent_table` from a checkpoint."""

from dataclasses import replace

from irnet.results.report import Report
from irnet.sim.exponent import Exponent, ExponentTable
from irnet.sim.exponent.budget import LEAST_RUNS, Plan
from irnet.sim.exponent.estimate import build_exponent, combine_starts
from irnet.sim.loading.stored_model import StoredModel, restore_model
from irnet.sim.running.checkpoint import Checkpoint
from irnet.sim.running.stage_keys import PILOT_KEY, format_exponent_key

_USER_START_NOTE = (
    "μ is measured from your own start, which can hide it up to very large N. Resume the "
    "checkpoint to measure it from the default start."
)


class UserStartExponent(Exponent):
    """An estimate from a user's start, whose stage from the default start has too few runs."""

    def report(self) -> Report:
        report = super().report()
        notes = [note for note in report.notes if "default start" not in note]
        return replace(report, notes=[*notes, _USER_START_NOTE])


def restore_exponent(checkpoint: Checkpoint) -> Exponent | ExponentTable | None:
    """Return the estimate of each model that has enough runs, or None if no model has."""
    models = map(restore_model, checkpoint.settings["models"])
    plans = list(map(Plan, models, checkpoint.settings["sizes"], strict=True))
    results = [result for plan in plans if (result := _restore_plan(checkpoint, plan))]
    if not results:
        return None
    if len(plans) == 1:
        return results[0]
    return ExponentTable(tuple(results), len(results) < len(plans) or results[-1].partial)


def _restore_plan(checkpoint: Checkpoint, plan: Plan) -> Exponent | None:
    """Return one model's estimate. With a user's start, it has a second stage from the default."""
    model = plan.model
    result = _restore_stage(checkpoint, format_exponent_key(model), plan)
    if result is None or model.has_default_start:
        return result
    if isinstance(model, StoredModel):
        default_plan = Plan(model.with_default_start(), plan.size)
    else:
        default_plan = plan.from_default_start
    key = format_exponent_key(model, default_start=True)
    if default_start := _restore_stage(checkpoint, key, default_plan):
        return combine_starts(result, default_start)
    return UserStartExponent(**vars(replace(result, partial=True, amplitude=None)))


def _restore_stage(checkpoint: Checkpoint, key: str, plan: Plan) -> Exponent | None:
    tally = checkpoint.stages.get(key)
    if tally is None or tally.runs < LEAST_RUNS:
        return None
    pilot = checkpoint.stages[PILOT_KEY].totals if plan.uses_generator else None
    # A budget in seconds requests no number of runs, so any that is enough is complete.
    partial = tally.runs < (checkpoint.settings["runs"] or LEAST_RUNS)
    return build_exponent(plan, tally.totals, pilot, seed=checkpoint.seed, partial=partial)
