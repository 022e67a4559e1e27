"""What a confined answer cannot do. Each probe aims at this test's own files or listener."""

import os
import socket
import sys
import textwrap
import time
from contextlib import closing, contextmanager

import pytest

from coursekit.course import bundled_course
from coursekit.grading.running.kernel import run_here
from coursekit.grading.running.plain import AnswerError
from coursekit.grading.running.processes import Sandbox

SECRET = "only-the-instructor-knows"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """An instructor's files: some among the libraries, as in an installed wheel."""
    home = tmp_path_factory.mktemp("instructor")
    for name in ("paper", "site-packages/coursekit/_course/solution", "site-packages/private/test"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(SECRET)
    (home / "site-packages" / "library.txt").write_text("public")
    (home / "data").mkdir()
    (home / "data" / "table.csv").write_text("1,2")
    return home


@pytest.fixture(scope="module")
def sandbox(home, isolation):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSEKIT_SEED", SECRET)
        patch.setattr(sys, "path", [*sys.path, str(home), str(home / "site-packages")])
        sandbox = Sandbox(home / "data", ["numpy"], [home / "site-packages" / "private"])
    with closing(sandbox):
        yield sandbox


@contextmanager
def defined(run, source, name, seconds=60):
    with run([], 600) as kernel:
        kernel.ask("start", {})
        assert not kernel.ask("run", "cell 1", 1, source, 0)
        kernel.guard.seconds = seconds
        yield kernel.look_up(name)[0]


def attempt(run, code):
    source = f"def probe():\n    import os, socket, sys\n{textwrap.indent(code, '    ')}"
    with defined(run, source, "probe") as probe:
        return probe()


def assert_only_the_sandbox_refuses(sandbox, code):
    with pytest.raises(AnswerError, match="PermissionError"):
        attempt(sandbox, code)
    attempt(run_here, code)


def test_libraries_data_and_the_scratch_folder_are_usable(sandbox, home):
    assert attempt(sandbox, f"return open('{home}/site-packages/library.txt').read()") == "public"
    assert attempt(sandbox, "return open('data/table.csv').read()") == "1,2"
    assert attempt(sandbox, "import sqlite3, decimal; return open('note', 'w').write('abc')") == 3
    assert attempt(sandbox, "return os.listdir()") == ["data"]


@pytest.mark.parametrize(
    "path",
    [
        "{home}/paper",
        "{home}/site-packages/coursekit/_course/solution",
        "{home}/site-packages/private/test",
        "{course}/exercises/05-gradient-descent/instructor/solution.ipynb",
        "{course}/pyproject.toml",
        "/proc/{pid}/cmdline",
        "/proc/{pid}/root{home}/paper",
    ],
)
def test_private_files_cannot_be_read(sandbox, home, path):
    path = path.format(home=home, course=bundled_course(), pid=os.getpid())
    assert_only_the_sandbox_refuses(sandbox, f"open({path!r}).close()")


@pytest.mark.parametrize(
    "code",
    [
        "open(FILE + '.new', 'w').close()",
        "open(FILE, 'a').close()",
        "os.close(os.open(FILE, os.O_RDONLY | os.O_TRUNC))",
        "os.truncate(FILE, 0)",
        "os.chmod(FILE, 0o600)",
        "os.utime(FILE, (0, 0))",
        "os.link(FILE, FILE + '.link')",
        "os.remove(FILE)",
    ],
)
def test_nothing_outside_can_be_changed(sandbox, tmp_path, code):
    (tmp_path / "grades").write_text("0")
    assert_only_the_sandbox_refuses(sandbox, code.replace("FILE", repr(f"{tmp_path}/grades")))


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(sandbox, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        code = f"with socket.socket(type=socket.{kind}) as s: s.connect({listener.getsockname()})"
        assert_only_the_sandbox_refuses(sandbox, code)


@pytest.mark.parametrize(
    "code",
    [
        "os.kill({pid}, 0)",
        "import resource; resource.prlimit({pid}, resource.RLIMIT_CPU)",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        "import subprocess; subprocess.run([sys.executable, '-S', '-c', ''])",
    ],
)
def test_other_processes_are_out_of_reach(sandbox, code):
    assert_only_the_sandbox_refuses(sandbox, code.format(pid=os.getpid()))


def test_limits_hold(sandbox):
    with pytest.raises(AnswerError, match="PermissionError"):
        attempt(sandbox, "os.fork()")
    with pytest.raises(AnswerError, match="not allowed to raise"):
        attempt(sandbox, "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")
    threads = "import threading, time\nthreading.stack_size(2**16)\nfor _ in range(40):\n"
    threads += "    threading.Thread(target=time.sleep, args=[60]).start()\ntime.sleep(60)"
    with pytest.raises(AnswerError, match="threads"):
        attempt(sandbox, threads)


def test_nothing_of_the_grader_is_inherited(sandbox):
    environment, modules = attempt(sandbox, "return dict(os.environ), list(sys.modules)")
    assert SECRET not in str(environment)
    assert "PATH" not in environment
    assert not {"pytest", "coursekit.grading.suite", "coursekit.grading.assignment"} & set(modules)
    kinds = (
        "import stat\nfor n in range(3, 128):\n    try: yield stat.S_ISFIFO(os.fstat(n).st_mode)"
    )
    assert attempt(sandbox, kinds + "\n    except OSError: pass") == [True, True]


@pytest.mark.parametrize(
    "message",
    [
        "not json",
        '["result", {"array": ["O", [1], "AAAAAAAAAAA="]}]',
        '["result", {"array": ["<f8", [1000000000, -1], ""]}]',
        '["result", {"pickle": ""}]',
    ],
)
def test_a_forged_message_only_spoils_its_answer(sandbox, message):
    code = (
        f"for n in range(3, 20):\n    try: os.write(n, b'{message}\\n')\n    except OSError: pass"
    )
    with pytest.raises(AnswerError, match="not plain data"):
        attempt(sandbox, code)
    assert attempt(sandbox, "return 1") == 1


def test_functions_cross_in_both_directions(sandbox):
    with defined(sandbox, "def twice(f):\n    return lambda x: f(f(x))", "twice") as twice:
        assert twice(lambda x: x + 1)(40) == 42


def test_time_without_the_processor_is_not_counted(sandbox):
    """The answer waits on the grader for longer than all of its limits."""
    with defined(sandbox, "def call(f):\n    return f()", "call", seconds=0.5) as call:
        assert call(lambda: time.sleep(2) or 7) == 7


@pytest.mark.parametrize("lacking", ["can_filter", "landlock_version"])
def test_grade_refuses_without_isolation(
    command, assignment, notebook, tmp_path, monkeypatch, lacking
):
    monkeypatch.setattr(f"coursekit.grading.running.isolation.{lacking}", lambda: 0)
    (tmp_path / "a.ipynb").write_bytes(notebook())
    words = ["grade", assignment.folder, tmp_path / "a.ipynb", "--out", tmp_path / "out"]
    assert "--disposable" in command(*words, status=1)
    assert not list(tmp_path.glob("out/[!.]*"))  # only the lock has been made
    command(*words, "--disposable")
    assert "a,15,15,graded" in (tmp_path / "out" / "grades.csv").read_text()
