"""Serves the marking page to this machine's browser, and to no other page in it."""

import hmac
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.grading.classroom.by_hand.session import Session
from coursekit.grading.classroom.results.output import exclusive
from coursekit.grading.classroom.results.record import load_record
from coursekit.grading.classroom.results.reports import write_reports

MAX_REQUEST = 100_000  # bytes
_FILES = {
    "": ("page.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
)


class MarkingServer(ThreadingHTTPServer):
    """The secret in its address keeps out the other users of a shared machine."""

    def __init__(self, session: Session, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise CoursekitError(
                f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
            ) from None
        self.session, self.busy, self.secret = session, Lock(), secrets.token_urlsafe(16)
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}/{self.secret}/"


class _Handler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 30

    def do_GET(self) -> None:
        if (route := self._route()) in _FILES:
            name, kind = _FILES[route]
            self._send(HTTPStatus.OK, Path(__file__).with_name(name).read_bytes(), kind)
        elif route is not None:
            session = self.server.session
            self._answer(session.overview if route == "overview" else lambda: session.parts(route))

    def do_POST(self) -> None:
        def act() -> Any:
            if not 0 <= (size := int(self.headers["Content-Length"])) <= MAX_REQUEST:
                raise CoursekitError("The request is too large.")
            return actions[route](**json.loads(self.rfile.read(size)))

        session = self.server.session
        actions: dict[Any, Any] = {"mark": session.save, "remark": session.add_remark}
        if (route := self._route()) is not None:
            self._answer(act)

    def _route(self) -> str | None:
        """What is asked for. A request from anything but the marking page is refused."""
        secret, _, route = self.path.removeprefix("/").partition("/")
        origin = f"http://{self.server.host}"
        if (
            self.headers["Host"] == self.server.host
            and self.headers.get("Origin", origin) == origin
            and hmac.compare_digest(secret.encode(), self.server.secret.encode())
        ):
            return route
        self._send(HTTPStatus.FORBIDDEN, b"Open the address that `coursekit mark` printed.")
        return None

    def _answer(self, action: Callable[[], Any]) -> None:
        try:
            with self.server.busy:
                reply = json.dumps(action())
        except (CoursekitError, OSError) as error:
            self._send(HTTPStatus.CONFLICT, str(error).encode(errors="replace"))
        except (ValueError, TypeError, KeyError, AttributeError):
            self._send(HTTPStatus.BAD_REQUEST, b"The request is not one of the marking page's.")
        else:
            self._send(HTTPStatus.OK, reply.encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""


def mark_by_hand(folder: Path, port: int, announce: Callable[[str], None]) -> list[str]:
    """Serve the page until Ctrl+C, and then bring the grades and reports up to date."""
    if not load_record(folder):
        raise CoursekitError(f"{folder} holds no papers to mark. Run `coursekit grade` first.")
    with exclusive(folder):
        record = load_record(folder)
        assert record
        session = Session(folder, record)
        session.overview()  # a fault in marks.csv is reported here, before the page opens
        with MarkingServer(session, port) as server, suppress(KeyboardInterrupt):
            announce(server.address)
            server.serve_forever()
        with server.busy:
            return write_reports(folder, record)
