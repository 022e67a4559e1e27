"""Function calls between two processes, as lines of JSON. Either side may call the other."""

import json
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from coursekit.grading.running.execution import reported
from coursekit.grading.running.plain import AnswerError, decode, encode
from coursekit.grading.running.watching import invoke

MAX_RESULT = 16 * 2**20


class Channel:
    """`why_closed` gives the message for when the other side has gone."""

    def __init__(
        self,
        reader: IO[bytes],
        writer: IO[bytes],
        why_closed: Callable[[], str] = str,
        limit: int = -1,
    ) -> None:
        self._reader, self._writer = reader, writer
        self._why_closed, self._limit = why_closed, limit
        self._shared: list[Callable[..., Any]] = []
        self._broken = ""
        self.seconds_serving = 0.0
        self.is_waiting = False
        self.calls = 0  # those made from this side, not counting calls within a call
        self._depth = 0
        self._turn = threading.RLock()  # an answer's threads must not read each other's replies

    def share(self, function: Callable[..., Any]) -> int:
        """A ticket with which the other side can call `function`. The first ticket is 0."""
        self._shared.append(function)
        return len(self._shared) - 1

    def remote(self, ticket: int) -> Callable[..., Any]:
        """The function that the other side shared under this ticket."""

        def call(*args: Any, **options: Any) -> Any:
            with self._turn:
                self.calls += self._depth == 0
                self._depth += 1
                try:
                    self._send("call", encode([ticket, args, options], self.share))
                    return self.wait()
                finally:
                    self._depth -= 1

        return call

    def wait(self) -> Any:
        """Serve the other side's calls until it sends a result."""
        while True:
            kind, content = self._receive()
            if kind == "result":
                return content
            if kind != "call":
                raise AnswerError(str(content)[:3000])
            started = time.thread_time()
            try:
                with reported():
                    ticket, args, options = content
                    result = invoke(self._shared[ticket], args, options)
                    reply = "result", encode(result, self.share)
            except AnswerError as error:
                reply = "error", str(error)
            self.seconds_serving += time.thread_time() - started
            self._send(*reply)

    def _send(self, kind: str, content: Any) -> None:
        if self._broken:
            raise AnswerError(self._broken)
        try:
            self._writer.write(json.dumps([kind, content]).encode() + b"\n")
            self._writer.flush()
        except OSError:
            raise self._give_up(self._why_closed()) from None

    def _receive(self) -> tuple[str, Any]:
        self.is_waiting = True
        line = self._reader.readline(self._limit)
        self.is_waiting = False
        if len(line) == self._limit:
            raise self._give_up(f"Its result is over {self._limit // 2**20} MB.")
        if not line.endswith(b"\n"):
            raise self._give_up(self._why_closed())
        try:
            kind, content = json.loads(line)
            return kind, decode(content, self.remote)
        except Exception:  # whatever an answer sends, it can only spoil itself
            raise self._give_up("Its result is not plain data.") from None

    def _give_up(self, reason: str) -> AnswerError:
        self._broken = reason
        return AnswerError(reason)
