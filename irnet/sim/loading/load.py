"""Read a checkpoint, and pass it to the loader of the job that wrote it."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from irnet.errors import InputError
from irnet.sim.exponent import Exponent, ExponentTable
from irnet.sim.loading.stored_exponent import restore_exponent
from irnet.sim.loading.stored_simulation import restore_simulation
from irnet.sim.loading.stored_tail import restore_tail
from irnet.sim.results import Simulation, Sweep
from irnet.sim.running.checkpoint import Checkpoint, read_checkpoint, translate_damage_errors
from irnet.sim.tails import Tail

type StoredResult = Simulation | Sweep | Tail | Exponent | ExponentTable

# By the "job" of the settings. A loader returns None if too few runs are finished for an estimate.
_LOADERS: dict[str, Callable[[Checkpoint], StoredResult | None]] = {
    "simulate": restore_simulation,
    "tail": restore_tail,
    "exponent": restore_exponent,
}


def load_checkpoint(path: str | PathLike[str]) -> StoredResult:
    """Return the result of the finished runs in a checkpoint of any format.

    Nothing is sampled or verified, no function or rule of yours is needed, and the file is not
    changed. It may be in use by a running job.

    Parameters
    ----------
    path
        The `checkpoint` of `simulate`, `tail`, `exponent` or `exponent_table`.

    Returns
    -------
    Simulation, Sweep, Tail, Exponent or ExponentTable
        What that function returns, marked `partial` if runs remain. If the rule was your own, the
        result's `model` has only its name, and cannot grow networks.

    Raises
    ------
    InputError
        If the file is damaged, is no checkpoint, or has too few runs for an estimate.

    Examples
    --------
    >>> import irnet
    >>> path = getfixture("tmp_path") / "run.npz"
    >>> _ = irnet.simulate(20, runs=10, observables=len, checkpoint=path)
    >>> irnet.load_checkpoint(path).means("len").tolist()
    [20.0]
    """
    path = Path(path)
    checkpoint = read_checkpoint(path)
    with translate_damage_errors(path):
        job = checkpoint.settings["job"]
        if job not in _LOADERS:
            raise InputError(f"the checkpoint {path} is of the job {job!r}, which this irnet lacks")
        try:
            result = _LOADERS[job](checkpoint)
        except InputError as error:
            raise InputError(f"cannot load the checkpoint {path}: {error}") from error
    if result is None:
        counts = ", ".join(f"{key}: {tally.runs:,}" for key, tally in checkpoint.stages.items())
        raise InputError(
            f"the checkpoint {path} has too few finished runs for an estimate ({counts or 'none'});"
            f" resume it with the same {job} command"
        )
    return result
