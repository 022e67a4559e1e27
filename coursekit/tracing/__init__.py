"""Steps, traces and hooks: how an algorithm is watched."""

from coursekit.tracing.driver import Hook, drive
from coursekit.tracing.hooks import EarlyStopping, ProgressBar, Recorder
from coursekit.tracing.step import Step, Steps, Stop
from coursekit.tracing.traces import Trace, trace

__all__ = [
    "EarlyStopping",
    "Hook",
    "ProgressBar",
    "Recorder",
    "Step",
    "Steps",
    "Stop",
    "Trace",
    "drive",
    "trace",
]
