"""Keeping what the person has played and not saved, however the command is stopped."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hearts_env.game.records import record_to_json

from .match import Match


@contextmanager
def keeping_unsaved(match: Match) -> Iterator[None]:
    """A closed terminal, or `kill`, ends the block as an exception does. `nohup` still holds."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [number for number in stops if signal.getsignal(number) == signal.SIG_DFL]
    for number in stops:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        # A closing terminal often sends its signal twice, and people press Ctrl-C twice.
        handlers = {n: signal.signal(n, signal.SIG_IGN) for n in (*stops, signal.SIGINT)}
        try:
            _keep(match)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, signal.SIG_DFL if number in stops else handler)


def _keep(match: Match) -> None:
    if records := match.unsaved:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", prefix="hearts-match-", suffix=".jsonl", delete=False
        ) as file:
            file.writelines(record_to_json(record) + "\n" for record in records)
        with suppress(OSError):  # The terminal may be gone.
            print(f"What you played and did not save is in {file.name}", file=sys.stderr)
