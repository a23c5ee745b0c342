"""Interrupt a draw of a user's rule that runs in Python and does not return.

A thread samples the stacks of all others. So the draw itself pays nothing, and the loop may be in
any function that the rule calls, on any thread, in any process. It also stops the draws of a task
that was abandoned, as after Ctrl-C, since Python waits for every thread before it exits.
"""

import ctypes
import os
import sys
import threading
import time
from types import CodeType, FrameType

from irnet.support.parallel import is_task_abandoned

DRAW_TIMEOUT = 5.0
"""In seconds during which the process runs: a suspension or a debugger's pause is not counted."""

_POLL_INTERVAL = 0.1
_IDLE_POLL_COUNT = 10


class DrawTimeout(BaseException):
    """Raised in a draw that exceeds `DRAW_TIMEOUT`. ``except Exception`` does not catch it."""


class Watchdog:
    """Limits the duration of each call of the function whose code is `code`."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def ensure_running(self) -> None:
        """Start the thread if it is not running. It exits when it finds no calls."""
        if not self._running.locked() and self._running.acquire(blocking=False):
            threading.Thread(target=self._run, name="irnet watchdog", daemon=True).start()

    def _reset(self) -> None:
        self._running = threading.Lock()

    def _run(self) -> None:
        durations: dict[FrameType, float] = {}
        idle_polls = 0
        while idle_polls < _IDLE_POLL_COUNT:
            wall_start, cpu_start = time.monotonic(), time.process_time()
            time.sleep(_POLL_INTERVAL)
            elapsed = min(time.monotonic() - wall_start, time.process_time() - cpu_start)
            calls = self._find_calls()
            durations = {frame: durations.get(frame, -elapsed) + elapsed for frame in calls}
            idle_polls = 0 if calls else idle_polls + 1
            for frame, duration in durations.items():
                if duration > DRAW_TIMEOUT or is_task_abandoned(calls[frame]):
                    durations[frame] = 0.0
                    thread_id, error = ctypes.c_ulong(calls[frame]), ctypes.py_object(DrawTimeout)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, error)
        self._running.release()
        if self._find_calls():  # One began just before the release.
            self.ensure_running()

    def _find_calls(self) -> dict[FrameType, int]:
        """Return the thread id of each active call, by its frame."""
        calls = {}
        frame: FrameType | None
        for thread_id, frame in sys._current_frames().items():
            while frame is not None:
                if frame.f_code is self._code:
                    calls[frame] = thread_id
                frame = frame.f_back
        return calls
