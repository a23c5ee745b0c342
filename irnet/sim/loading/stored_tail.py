"""Rebuild the result of `tail` from a checkpoint."""

from irnet.sim.loading.stored_model import StoredModel, restore_model
from irnet.sim.running import stage_keys
from irnet.sim.running.checkpoint import Checkpoint
from irnet.sim.tails.estimate import (
    Trial,
    build_tail,
    estimate_seconds_per_copy,
    has_reliable_error,
    is_certain,
)
from irnet.sim.tails.result import Tail


def restore_tail(checkpoint: Checkpoint) -> Tail | None:
    """Return the latest estimate with a valid standard error, or None if there is none yet."""
    settings, stages = checkpoint.settings, checkpoint.stages
    model, size, max_degree = restore_model(settings), settings["size"], settings["max degree"]
    if is_certain(model, size, max_degree):
        return Tail.create_certain(model, size, max_degree, checkpoint.seed)
    for key, tally in reversed(stages.items()):
        if not (tally.chunks and (copies := stage_keys.parse_tail_trial_key(key))):
            continue
        trial = Trial.from_totals(copies, tally.totals)
        estimate_key = stage_keys.format_tail_estimate_key(trial.next_copies)
        # The stages are in the order in which they started, and the runs are in units of the
        # guess of the trial before them.
        later_keys = list(stages)[list(stages).index(key) + 1 :]
        if estimate_key not in later_keys or not has_reliable_error(stages[estimate_key].totals):
            continue
        totals = stages[estimate_key].totals
        run_counts = _list_run_counts(
            checkpoint, trial, is_user_rule=isinstance(model, StoredModel)
        )
        partial = int(totals["runs"]) not in run_counts
        return build_tail(
            model, size, max_degree, trial, totals, seed=checkpoint.seed, partial=partial
        )
    return None


def _list_run_counts(checkpoint: Checkpoint, trial: Trial, *, is_user_rule: bool) -> list[int]:
    """Return the runs of a finished job. A user's rule has another default if it ran in Python."""
    if (requested := checkpoint.settings["runs"]) is not None:
        return [requested]
    size, pilot = checkpoint.settings["size"], checkpoint.stages[stage_keys.PILOT_KEY].totals
    return [
        trial.select_run_count(estimate_seconds_per_copy(size, pilot, in_python=in_python))
        for in_python in (False, is_user_rule)
    ]
