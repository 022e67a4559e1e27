"""Stops a process that goes past a limit. Waiting for a busy processor never counts against it."""

import sys
import threading
import time
from contextlib import suppress

import psutil

from coursekit.grading.running.channel import Channel
from coursekit.grading.running.limits import overdue

MEMORY = 2**30
MAX_THREADS = 32
MAX_OUTPUT = 256 * 2**20
PATIENCE = 60  # times its CPU limit, on the clock, after which a person should look
_TICK = 0.05


class Watchdog(threading.Thread):
    """Watches process `pid`. What its calls over `channel` cost the grader counts as its own.

    Each call may take `seconds`. It gives up, with no verdict, when all have taken `budget`.
    """

    def __init__(self, pid: int, budget: float, channel: Channel) -> None:
        super().__init__(daemon=True)
        self._process = psutil.Process(pid)
        self._budget, self._channel = budget, channel
        self._done = threading.Event()
        self._held = self._process.memory_info().rss
        self._cpu = self._start_up = sum(self._process.cpu_times()[:2])
        self._seen, self.idle = 0.0, 0.0
        self._call = -1
        self.seconds, self.verdict = budget, ""
        self.gave_up = False

    @property
    def used(self) -> float:
        with suppress(psutil.Error):
            self._cpu = max(self._cpu, sum(self._process.cpu_times()[:2]))
        return self._cpu - self._start_up + self._channel.seconds_serving

    def run(self) -> None:
        with suppress(psutil.Error):
            while not (self.verdict or self.gave_up or self._done.wait(_TICK)):
                self.verdict = self._inspect_time() or self._inspect_resources()
        with suppress(psutil.Error):
            self._process.kill()

    def finish(self) -> None:
        """End the process."""
        self._done.set()
        self.join()

    def _inspect_time(self) -> str:
        used, now = self.used, time.monotonic()
        if self._call != self._channel.calls:
            self._call, self._at_call = self._channel.calls, (used, self.idle, now, self.seconds)
        # Only Linux tells a process that sleeps from one that waits for a processor.
        is_queued = sys.platform == "linux" and self._process.status() in ("running", "disk-sleep")
        if not is_queued and used == self._seen and self._channel.is_waiting:
            self.idle += _TICK
        self._seen = used
        used_before, idle_before, started, seconds = self._at_call
        self.gave_up = used + self.idle > self._budget or (
            self._channel.is_waiting and now > started + PATIENCE * seconds
        )
        return overdue(seconds, used - used_before, self.idle - idle_before)

    def _inspect_resources(self) -> str:
        process = self._process
        if process.memory_info().rss > self._held + MEMORY:
            return f"It was stopped for using over {MEMORY // 2**20} MB of memory."
        if process.num_threads() > MAX_THREADS:
            return f"It was stopped for starting over {MAX_THREADS} threads."
        with suppress(AttributeError, psutil.AccessDenied):  # not every system counts output
            if process.io_counters().write_bytes + process.io_counters().write_chars > MAX_OUTPUT:
                return f"It was stopped for writing over {MAX_OUTPUT // 2**20} MB."
        return ""
