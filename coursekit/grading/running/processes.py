"""The grader's side: starts a process for one paper, talks to it, and ends it."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import coursekit
from coursekit.errors import CoursekitError
from coursekit.grading.running import isolation
from coursekit.grading.running.channel import MAX_RESULT, Channel
from coursekit.grading.running.kernel import Kernel
from coursekit.grading.running.limits import OutOfTime
from coursekit.grading.running.watchdog import MEMORY, Watchdog

Pipes = tuple[IO[bytes], IO[bytes]]
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "NUMBA_CACHE_DIR", "NUMBA_CPU_NAME")
_THREADS = ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Slow imports are made before the clock starts. A paper can only choose among these.
_LIBRARIES = """
    IPython.display matplotlib.pyplot pandas scipy.linalg scipy.optimize scipy.special scipy.stats
    seaborn sklearn sklearn.datasets sklearn.ensemble sklearn.linear_model sklearn.metrics
    sklearn.model_selection sklearn.preprocessing sympy tqdm.auto tqdm.notebook coursekit.datasets
"""
_PRELOADED = [*_LIBRARIES.split(), *(f"coursekit.{name}" for name in coursekit.__all__)]


def _start_python(function: str, home: str, **options: Any) -> subprocess.Popen[bytes]:
    """A new interpreter with the same packages, and none of the user's environment."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home)
    environment |= dict.fromkeys((*_THREADS, "NUMBA_NUM_THREADS", "PYTHONUTF8"), "1")
    environment |= {"MPLBACKEND": "agg", "JOBLIB_MULTIPROCESSING": "0", "PYTHONHASHSEED": "0"}
    code = "import sys; sys.path[:] = sys.argv[1:]; from coursekit.grading.running import child; "
    paths = [*filter(os.path.isabs, sys.path), str(Path(coursekit.__file__).parents[1])]
    command = [sys.executable, "-P", "-c", f"{code}child.{function}()", *paths]
    return subprocess.Popen(command, stdin=subprocess.PIPE, cwd=home, env=environment, **options)


@contextmanager
def _scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="coursekit-")
    try:
        yield folder
    finally:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)


class Processes:
    """Runs each paper in a new interpreter, under limits but not isolated. Works everywhere."""

    def __init__(self, data: Path) -> None:
        self._data = data

    @contextmanager
    def __call__(self, imports: list[str], budget: float) -> Iterator[Kernel]:
        modules = [m for m in _PRELOADED if any(name.startswith(m) for name in imports)]
        with (
            _scratch_folder() as scratch,
            self._start(scratch, modules, budget) as (reader, writer),
        ):
            if self._data.is_dir():
                shutil.copytree(self._data, Path(scratch, "data"))
            greeting = reader.readline().decode().strip()  # sent before any student code runs
            if not greeting.isdigit():
                raise CoursekitError(f"A process for the answers did not start. {greeting}")
            ended = "Its process ended before it gave a result: it called exit, or it crashed."
            channel = Channel(reader, writer, lambda: watchdog.verdict or ended, MAX_RESULT)
            watchdog: Watchdog = Watchdog(int(greeting), budget, channel)
            watchdog.start()
            try:
                yield Kernel(channel.remote(0), watchdog)
            finally:
                watchdog.finish()
                if watchdog.gave_up:
                    raise OutOfTime

    @contextmanager
    def _start(self, scratch: str, modules: list[str], budget: float) -> Iterator[Pipes]:
        process = _start_python("serve_once", scratch, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(modules).encode() + b"\n")
            process.stdin.flush()
            yield process.stdout, process.stdin
        finally:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, which may be broken
                pass


class Sandbox(Processes):
    """Runs each paper in a confined fork of a server that has only ever seen libraries."""

    def __init__(self, data: Path, modules: list[str], private: list[Path]) -> None:
        super().__init__(data)
        self._cleanup = ExitStack()
        home = self._cleanup.enter_context(_scratch_folder())
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            settings = {"socket": theirs.fileno(), "modules": modules, "memory": MEMORY}
            server = _start_python(
                "serve_forks", home, pass_fds=[theirs.fileno()], start_new_session=True
            )
        self._cleanup.enter_context(server)
        self._cleanup.enter_context(self._control)
        settings["rules"] = isolation.readable(private, also=home)
        settings["landlock"] = isolation.landlock_version() > 0
        assert server.stdin
        with server.stdin:
            server.stdin.write(json.dumps(settings).encode())

    def close(self) -> None:
        """End the server."""
        self._control.shutdown(socket.SHUT_RDWR)
        self._cleanup.close()

    @contextmanager
    def _start(self, scratch: str, modules: list[str], budget: float) -> Iterator[Pipes]:
        (their_input, output), (our_input, their_output) = os.pipe(), os.pipe()
        job = {"scratch": scratch, "modules": modules, "seconds": max(1, math.ceil(budget))}
        request = json.dumps(job).encode()
        with open(our_input, "rb") as reader, open(output, "wb") as writer:
            try:
                socket.send_fds(self._control, [request], [their_input, their_output])
            finally:
                os.close(their_input)
                os.close(their_output)
            try:
                yield reader, writer
            finally:
                with suppress(OSError):  # the pipe may be broken, with bytes still to send
                    writer.close()
