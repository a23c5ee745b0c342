"""Spread tasks over an executor, and take their results in order."""

import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial

lazy from loky import get_reusable_executor

from irnet.errors import TooLargeError
from irnet.support import imports

_abandoned_events: dict[int, threading.Event] = {}
"""By the id of a thread that runs a task: set once nobody waits for the task's result."""


def is_task_abandoned(thread_id: int) -> bool:
    """Return whether a thread runs a task of a `map_in_order` that has stopped."""
    return (event := _abandoned_events.get(thread_id)) is not None and event.is_set()


def map_in_order[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], executor: Executor, *, ahead: int
) -> Iterator[Outcome]:
    """Like `Executor.map`, with at most `ahead` tasks outstanding.

    So results never pile up in memory, and Ctrl-C waits only for the tasks that are running.
    """
    pending: deque[Future[Outcome]] = deque()
    abandoned = threading.Event()
    if type(executor) is ThreadPoolExecutor:  # A subclass may pickle its tasks.
        function = partial(_run_on_thread, function, abandoned)
    try:
        for task in tasks:
            pending.append(executor.submit(function, task))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise TooLargeError(
            "a worker process was killed, perhaps for lack of memory; fewer workers need less"
        ) from error
    finally:
        abandoned.set()
        for future in pending:
            future.cancel()


def _run_on_thread[Task, Outcome](
    function: Callable[[Task], Outcome], abandoned: threading.Event, task: Task
) -> Outcome:
    _abandoned_events[threading.get_ident()] = abandoned
    try:
        return function(task)
    finally:
        del _abandoned_events[threading.get_ident()]


def map_on_threads[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int
) -> Iterator[Outcome]:
    """Run tasks that release the interpreter lock, as compiled kernels do, on threads."""
    with ThreadPoolExecutor(workers) as executor:
        yield from map_in_order(function, tasks, executor, ahead=4 * workers)


def spans(total: int, length: int) -> list[range]:
    """Cut ``range(total)`` into consecutive ranges of at most `length`."""
    return [range(start, min(start + length, total)) for start in range(0, total, length)]


def map_on_processes[Task, Outcome](
    function: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int
) -> Iterator[Outcome]:
    """Run tasks in plain Python on processes, which need no ``__main__`` guard and are reused."""
    executor = get_reusable_executor(workers, initializer=_start_worker)
    try:
        yield from map_in_order(function, tasks, executor, ahead=2 * workers)
    except BaseException:
        # The workers ignore Ctrl-C, and Python would wait for their tasks before it exits.
        executor.shutdown(kill_workers=True)
        raise


def _start_worker() -> None:
    imports.own_process()
    # Ctrl-C reaches the whole process group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
