"""The student's side. These processes start from nothing, so they hold nothing of the grader's."""

import gc
import json
import os
import socket
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import IO, Any, NoReturn

from coursekit.grading.running.channel import Channel
from coursekit.grading.running.interpreter import Interpreter
from coursekit.grading.running.isolation import confine
from coursekit.grading.running.plain import AnswerError


def _serve(reader: IO[bytes], writer: IO[bytes]) -> NoReturn:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    writer.write(f"{os.getpid()}\n".encode())
    writer.flush()
    channel = Channel(reader, writer)
    main = sys.modules["__main__"] = ModuleType("__main__")  # where pickle and typing look
    sys.argv[:] = ["notebook"]
    channel.share(Interpreter(vars(main)).ask)
    with suppress(AnswerError):
        channel.wait()
    os._exit(0)


def serve_once() -> None:
    """Run one paper, over standard input and output."""
    with open(os.dup(0), "rb") as reader, open(os.dup(1), "wb") as writer:
        _import(json.loads(reader.readline()))
        _serve(reader, writer)


def serve_forks() -> None:
    """Import the slow libraries once, then fork a confined process for each request."""
    settings = json.loads(sys.stdin.read())
    control = socket.socket(fileno=settings["socket"])
    _import(settings["modules"])
    while True:
        request, pipes, *_ = socket.recv_fds(control, 65536, 2)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not request:
            os._exit(0)
        job = json.loads(request)
        _import(job.pop("modules"))
        if "numba" in sys.modules:
            _start_numba()
        if os.fork() == 0:
            try:
                control.close()
                _become_paper(pipes, settings, **job)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)


def _become_paper(pipes: list[int], settings: dict[str, Any], scratch: str, seconds: int) -> None:
    with open(pipes[0], "rb") as reader, open(pipes[1], "wb") as writer:
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        tempfile.tempdir = scratch
        try:
            confine(settings["rules"], scratch, seconds, settings["memory"], settings["landlock"])
        except OSError as error:
            writer.write(f"{error}\n".encode())
        else:
            _serve(reader, writer)


def _import(modules: list[str]) -> None:
    for module in modules:
        parent, _, last = module.rpartition(".")
        with suppress(Exception):  # the paper meets the same fault, and reports it
            if not (parent and hasattr(import_module(parent), last)):  # which loads a lazy name
                import_module(module)
    gc.freeze()  # or each fork's first collection would copy every page


@cache
def _start_numba() -> None:
    from numba.core.caching import Cache

    from coursekit import AdaBoostClassifier

    AdaBoostClassifier(1).fit([[0.0], [1.0]], [0, 1]).predict([[0.0]])
    # A paper may read Numba's cache, but not add to it.
    Cache.save_overload = lambda *_: None  # type: ignore[method-assign]
