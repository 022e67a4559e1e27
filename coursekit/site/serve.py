"""Serve a folder to this machine alone."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from coursekit.errors import CoursekitError
from coursekit.site.progress import PROGRESS

_WAITING_PAGE = Path(__file__).parent / "templates" / "building.html"


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/_progress":
            self._send(json.dumps(asdict(PROGRESS)).encode(), "application/json")
        elif PROGRESS.building:
            self._send(_WAITING_PAGE.read_bytes(), "text/html")
        else:
            super().do_GET()

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt page must show at once
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""


class _Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would hide that the port is taken


def listen(folder: Path, port: int) -> ThreadingHTTPServer:
    """Take a port on localhost. The folder need not exist until `serve_forever` is called."""
    try:
        return _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error.strerror})"
        raise CoursekitError(
            f"Port {port} {why}. Choose another with --port, or --port 0 for any free one."
        ) from None


@contextmanager
def showing_progress(server: ThreadingHTTPServer) -> Iterator[None]:
    """While the block runs, answer every address with a page that shows the build's progress."""
    PROGRESS.building = True
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()  # the port stays open, so a request now waits for the book
        PROGRESS.building = False
