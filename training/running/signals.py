"""Turning Ctrl-C and SIGTERM into a request to stop after the current update."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Wrappers such as `timeout` send one signal twice, which must not count as insisting.
_SECONDS_BEFORE_INSISTING = 2.0


class StopRequest:
    """`number` is the signal that asked, or 0. Asking again a little later stops at once."""

    def __init__(self) -> None:
        self.number, self._asked_at = 0, 0.0

    def receive(self, number: int, _frame: object) -> None:
        if not self.number:
            self.number, self._asked_at = number, time.monotonic()
        elif time.monotonic() - self._asked_at > _SECONDS_BEFORE_INSISTING:
            raise KeyboardInterrupt


@contextmanager
def catching_stop_signals() -> Iterator[StopRequest]:
    request = StopRequest()
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {number: signal.signal(number, request.receive) for number in numbers}
    try:
        yield request
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
