"""Turning a signal, or output that nobody reads, into a request to stop after this update."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_SIGPIPE = 13  # Windows has no name for it.
# Wrappers such as `timeout` send one signal twice, which must not count as insisting.
_SECONDS_BEFORE_INSISTING = 2.0


class StopRequest:
    """`number` is the signal that asked, or 0. Asking again a little later stops at once."""

    def __init__(self) -> None:
        self.number, self._asked_at = 0, 0.0

    def ask(self, number: int) -> None:
        if not self.number:
            self.number, self._asked_at = number, time.monotonic()

    def receive(self, number: int, _frame: object) -> None:
        self.ask(number)
        late = time.monotonic() - self._asked_at > _SECONDS_BEFORE_INSISTING
        if late and number in (signal.SIGINT, signal.SIGTERM):
            raise KeyboardInterrupt


class _WatchedOutput:
    """Once its pipe or terminal is gone, it asks for a stop and discards what it is given."""

    def __init__(self, stream: TextIO, request: StopRequest) -> None:
        self._stream, self._request = stream, request

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, output: Callable[[], object]) -> None:
        try:
            output()
        except OSError:
            self._request.ask(_SIGPIPE)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def catching_stops() -> Iterator[StopRequest]:
    request = StopRequest()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (number for number in signal.Signals if number.name in _STOPPING):
                before = signal.getsignal(number)
                if number.name != "SIGHUP" or before != signal.SIG_IGN:  # As nohup leaves it.
                    stack.callback(signal.signal, number, before or signal.SIG_DFL)
                    signal.signal(number, request.receive)
            for redirect, stream in ((redirect_stdout, sys.stdout), (redirect_stderr, sys.stderr)):
                watched: Any = stream and _WatchedOutput(stream, request)
                stack.enter_context(redirect(watched))
        yield request
