import socket
import subprocess
import sys
from urllib.request import urlopen

from click.testing import CliRunner

from coursekit.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_help_loads_nothing_heavy():
    script = "import sys, coursekit.cli; print({'numpy', 'sphinx', 'pytest'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_wrong_folder_gets_a_message(tmp_path):
    for command in ("build", "serve"):
        result = run(command, tmp_path)
        assert result.exit_code == 1
        assert "There is no course in" in result.output
    assert not any(tmp_path.iterdir())


def test_a_port_in_use_gets_a_message(small_course):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run("serve", small_course(), "--port", port)
    assert result.exit_code == 1
    assert f"Port {port} is in use" in result.output


def test_broken_settings_are_named(small_course):
    course = small_course()
    (course / "_config.yml").write_text("title: [unclosed\n")
    assert "_config.yml cannot be read" in run("build", course).output


def test_serve_builds_and_serves(small_course):
    course = small_course("print(6 * 7, 'it is')")
    command = [sys.executable, "-m", "coursekit", "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(
        command, cwd=course / "book", stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(line for line in server.stdout if "Serving" in line).split()[4]
            assert b"42 it is" in urlopen(f"{address}one.html").read()
        finally:
            server.terminate()


def test_init_never_overwrites(tmp_path):
    (tmp_path / "notes.txt").write_text("unrelated")
    assert run("init", tmp_path).exit_code == 0
    assert list(tmp_path.glob("exercises/*/instructor/solution.ipynb"))
    (tmp_path / "_config.yml").write_text("mine")
    (tmp_path / "book/_toc.yml").unlink()
    assert "already exists" in run("init", tmp_path).output
    assert (tmp_path / "_config.yml").read_text() == "mine"
    assert not (tmp_path / "book/_toc.yml").exists()


def test_a_students_copy_has_no_instructor_files(tmp_path):
    assert run("init", tmp_path, "--student").exit_code == 0
    assert list(tmp_path.glob("exercises/*/exercise.ipynb"))
    assert not list(tmp_path.rglob("instructor"))
    for file in tmp_path.glob("exercises/*/*.*"):
        assert b"BEGIN SOLUTION" not in file.read_bytes()
