"""Runs seeded chunks of work on any executor, with checkpoints, progress and Ctrl-C.

A chunk's random stream depends only on the seed, its stage's key and its number, and chunks are
merged in order. So the totals do not depend on the workers, nor on where a run stopped and resumed.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irnet.errors import InputError, notify, option
from irnet.sim.random.draws import Stream, new_stream
from irnet.sim.running import checksums
from irnet.sim.running.checkpoint import Checkpoint, Tally, create_resume_error, is_written
from irnet.sim.running.cluster import dask_executor
from irnet.sim.running.moments import Totals, pooled
from irnet.sim.running.workers import Portable
from irnet.support.parallel import map_in_order
from irnet.support.progress import track
from irnet.support.resources import worker_count
from irnet.support.seeds import seed_from
from irnet.version import source_digest

SECONDS_BETWEEN_CHECKPOINTS = 2.0

Work = Callable[[int, Stream], Totals]
"""Does so many runs from a stream. If they call a user's code, their totals have a "checksum"."""

Merge = Callable[[Totals, Totals], Totals]
"""Returns new totals with one more chunk. The old ones must stay valid, in case of Ctrl-C."""


class Chunk(NamedTuple):
    """Some runs that share the stream with this number."""

    number: int
    runs: int


@dataclass
class Runner:
    """The executor and the checkpoint of one job. `open_runner` makes one."""

    executor: Executor
    workers: int
    state: Checkpoint
    path: Path | None
    interrupted: bool = False
    _resumed: set[str] = field(default_factory=set)

    @property
    def seed(self) -> int:
        """The seed that repeats this job."""
        return self.state.seed

    def run(
        self,
        key: str,
        work: Work,
        runs: int | None,
        runs_per_chunk: int = 1,
        merge: Merge = pooled,
        *,
        label: str = "running",
        deadline: float | None = None,
    ) -> Tally:
        """Do those of a stage's runs that are not done yet, and return the totals of all.

        Parameters
        ----------
        key
            The stage's identifier, without a slash. It seeds the random streams and names the
            totals in the checkpoint, so it is stored data and must never change.
        work, merge
            See `Work` and `Merge`. The totals start empty.
        runs, runs_per_chunk
            How many runs there are in all, or None to go on until the deadline.
        label
            The text of the progress bar. No result depends on it.
        deadline
            A reading of `time.monotonic`, after which no chunk starts.

        Ctrl-C sets `interrupted` and returns what is finished, or is raised if nothing is.
        """
        stages = self.state.stages
        task = Portable(partial(_run_chunk, work, self.seed, int.from_bytes(key.encode())))
        before = self._resume(key, task)
        chunks = itertools.takewhile(
            lambda _: not self.interrupted and (deadline is None or time.monotonic() < deadline),
            _remaining_chunks(before, runs, runs_per_chunk),
        )
        # A long queue rides out slow chunks, but would overrun a deadline.
        ahead = 4 * self.workers if deadline is None else self.workers + 1
        outcomes: Any = self._outcomes(task, chunks, ahead)
        next_save = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
        try:
            with closing(outcomes), _progress(label, before.runs, runs, deadline) as advance:
                for chunk, totals in outcomes:
                    stages[key] = _with_chunk(stages[key], chunk, totals, merge)
                    advance(chunk.runs)
                    if time.monotonic() > next_save:
                        next_save = self.save()
        except KeyboardInterrupt:
            self.interrupted = True
            if not stages[key].chunks:
                raise
        finally:
            if stages[key] is not before:
                self.save()
        return stages[key]

    def save(self) -> float:
        """Write the checkpoint, if any. Return when to do so next, at under 5% of the time."""
        started = time.monotonic()
        if self.path is not None:
            self.state.save(self.path)
        return started + max(SECONDS_BETWEEN_CHECKPOINTS, 20 * (time.monotonic() - started))

    def _resume(self, stage: str, task: Portable) -> Tally:
        """Return what is stored of a stage, once any user's code has given the same again."""
        tally = self.state.stages.setdefault(stage, Tally(0, {}))
        stored = [] if stage in self._resumed else tally.totals.get("checksums", [])
        chunks = [Chunk(int(number), int(runs)) for number, runs, *_ in stored]
        same_source = self.state.source == source_digest()
        for row, (_, totals) in zip(
            stored, self._outcomes(task, chunks, self.workers), strict=True
        ):
            if not checksums.agree(row[2:], totals["checksum"]):
                cause = "or draws its own random numbers" if same_source else "or irnet has"
                raise create_resume_error(
                    self.path,
                    "cannot be verified: its runs come out differently now, so your function has "
                    f"changed, {cause}",
                )
        if not same_source:
            notify(
                f"the checkpoint {self.path} is from another version of irnet. Its finished runs "
                "are kept, and any remaining ones come from new, independent streams, so the seed "
                "alone will not repeat this result"
            )
            self.state.source = source_digest()
        self._resumed.add(stage)
        return tally

    def _outcomes(
        self, task: Portable, chunks: Iterable[Chunk], ahead: int
    ) -> Iterator[tuple[Chunk, Totals]]:
        # A worker without irnet could not unpickle a `Chunk`, nor say why.
        outcomes: Any = map_in_order(task, map(tuple, chunks), self.executor, ahead=ahead)
        with closing(outcomes):
            for outcome in outcomes:
                if isinstance(outcome, str):
                    raise InputError(outcome)
                yield outcome


@contextmanager
def open_runner(
    settings: Mapping[str, Any],
    *,
    description: Mapping[str, Any] | None = None,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Iterator[Runner]:
    """Start a job, or resume it from its checkpoint.

    Parameters
    ----------
    settings
        Everything but the seed that decides the result, as JSON values. A checkpoint with other
        settings is refused.
    description
        What else `load_checkpoint` needs to rebuild the result, as JSON values.
    rng
        A seed or a generator. By default the checkpoint's seed, or else a fresh one.
    workers, executor, scheduler
        The work runs on `workers` threads, unless an executor or a Dask address is given.

    Examples
    --------
    >>> with open_runner({"job": "count"}, rng=1) as runner:
    ...     runner.run("adding", lambda runs, stream: {"runs": runs}, 10, 4)
    Tally(chunks=3, totals={'runs': np.int64(10)})
    """
    count = worker_count(workers)
    if executor is not None and scheduler is not None:
        raise InputError(f"give {option('executor')} or {option('scheduler')}, not both")
    path = None if checkpoint is None else Path(checkpoint)
    if path is not None and is_written(path):
        state = Checkpoint.load(path, settings, None if rng is None else seed_from(rng))
        state.description = description or {}
    else:
        state = Checkpoint(settings, seed_from(rng), description=description or {})
        if path is not None:
            state.save(path)  # A path that cannot be written fails before any work.
    with ExitStack() as stack:
        if scheduler is not None:
            executor, threads = stack.enter_context(dask_executor(scheduler))
            count = max(count, threads)
        elif executor is None:
            executor = ThreadPoolExecutor(count)
            # After Ctrl-C the result must not wait for chunks that it will not use.
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        yield Runner(executor, count, state, path)


def _remaining_chunks(done: Tally, runs: int | None, length: int) -> Iterator[Chunk]:
    """Number the chunks on from the finished ones, whatever their lengths were."""
    for number, first in enumerate(itertools.count(done.runs, length), done.chunks):
        if runs is not None and first >= runs:
            return
        yield Chunk(number, length if runs is None else min(length, runs - first))


def _run_chunk(work: Work, seed: int, stage: int, chunk: tuple[int, int]) -> tuple[Chunk, Totals]:
    number, runs = chunk
    return Chunk(number, runs), work(runs, new_stream(seed, stage, number))


def _with_chunk(tally: Tally, chunk: Chunk, totals: Totals, merge: Merge) -> Tally:
    added = {name: value for name, value in totals.items() if name != "checksum"}
    merged = dict(merge(tally.totals, added))
    if "checksum" in totals:
        rows = [*tally.totals.get("checksums", []), [*chunk, *totals["checksum"]]]
        merged["checksums"] = checksums.worth_keeping(np.array(rows))
    return Tally(tally.chunks + 1, merged)


@contextmanager
def _progress(
    label: str, done: int, runs: int | None, deadline: float | None
) -> Iterator[Callable[[int], None]]:
    """Yield what to call with the runs of each chunk. The bar counts runs, or else seconds."""
    last = time.monotonic()

    def seconds_passed() -> float:
        nonlocal last
        before, last = last, time.monotonic()
        return last - before

    if runs is None:
        with track(label, None if deadline is None else deadline - last) as advance:
            yield lambda _: advance(seconds_passed())
    else:
        with track(label, runs) as advance:
            advance(done)
            yield advance
