"""Stops code that runs for too long in this very process, as a notebook's check must.

It needs no thread and no other process, because a browser has neither. It cannot stop a loop
inside compiled code.
"""

import dis
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from coursekit.grading.running.execution import place
from coursekit.grading.running.limits import overdue
from coursekit.grading.running.plain import AnswerError

_TICK = 0.05
_STARTING_UP = ("importlib", "numba.core")  # the grader does this work before it starts its clock


class _Interrupt(KeyboardInterrupt):
    """Calls `swallowed` when it is thrown away, which is what a bare `except:` does."""

    def __init__(self, swallowed: Callable[[FrameType], None]) -> None:
        self._swallowed = swallowed

    def __del__(self) -> None:
        with suppress(ValueError):  # no code is running
            self._swallowed(sys._getframe(1))


def _cpu_time() -> float:
    return time.monotonic() if sys.platform == "emscripten" else time.thread_time()


@lru_cache
def _jumps_on_the_spot(code: CodeType) -> bool:
    """`while True: pass` is one instruction, which never begins a new line."""
    jumps = (each for each in dis.get_instructions(code) if each.opname == "JUMP_BACKWARD")
    return any(jump.argval == jump.offset for jump in jumps)


class Timer:
    """Looks at the clock on an alarm signal or, where there is none, before each line of code."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.verdict = seconds, ""
        self.used, self.idle = 0.0, 0.0
        self._caller: FrameType | None = None

    def call(self, work: Callable[[], Any]) -> Any:
        """The result of `work()`, or an `AnswerError` if it takes too long."""
        if self._caller:  # a call within a call shares its time
            return work()
        if self.verdict:
            raise AnswerError(self.verdict)
        self._used_before, self._idle_before = self.used, self.idle
        self._clock, self._cpu = time.monotonic(), _cpu_time()
        with ExitStack() as undo:
            undo.callback(sys.settrace, sys.gettrace())
            if not self._set_alarm(undo):
                sys.settrace(self._on_call)
            try:
                try:
                    self._caller = sys._getframe()
                    result = work()
                finally:
                    self._caller = None
                    self.used += _cpu_time() - self._cpu
            except _Interrupt as interrupt:
                self._caller = None
                raise AnswerError(self.verdict + place(interrupt)) from None
        if self.verdict:
            raise AnswerError(self.verdict)
        return result

    def _set_alarm(self, undo: ExitStack) -> bool:
        if sys.platform == "emscripten":  # its alarms ring only when no code is running
            return False
        try:
            before = signal.signal(signal.SIGALRM, lambda _, frame: self._look(frame))
            undo.callback(signal.signal, signal.SIGALRM, before or signal.SIG_DFL)
            running = signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
            undo.callback(signal.setitimer, signal.ITIMER_REAL, *running)
        except (AttributeError, ValueError, OSError):  # Windows, or not the main thread
            return False
        return True

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._look(frame)
        if frame.f_globals.get("__name__", "__main__") != "__main__":
            return None
        frame.f_trace = self._on_line
        frame.f_trace_opcodes = _jumps_on_the_spot(frame.f_code)
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event in ("line", "opcode") and (self.verdict or time.monotonic() > self._clock + _TICK):
            self._look(frame)
        return self._on_line

    def _look(self, frame: FrameType | None) -> None:
        if not self._caller:
            return
        if (elapsed := time.monotonic() - self._clock) >= _TICK / 2 and not self.verdict:
            computed = _cpu_time() - self._cpu
            self._clock, self._cpu = self._clock + elapsed, self._cpu + computed
            modules = (str(each.f_globals.get("__name__")) for each in self._stack(frame))
            if not any(module.startswith(_STARTING_UP) for module in modules):
                self.used += computed
                self.idle += elapsed if computed < elapsed / 100 else 0
            computing, waiting = self.used - self._used_before, self.idle - self._idle_before
            self.verdict = overdue(self.seconds, computing, waiting)
        if self.verdict:
            raise _Interrupt(self._insist)

    def _insist(self, frame: FrameType) -> None:
        """Interrupt again at the next line, which lies outside the `try` that caught the last."""
        if self._caller:
            for each in self._stack(frame):
                each.f_trace, each.f_trace_opcodes = self._on_line, False
            sys.settrace(lambda *_: None)

    def _stack(self, frame: FrameType | None) -> Iterator[FrameType]:
        while frame and frame is not self._caller:
            yield frame
            frame = frame.f_back
