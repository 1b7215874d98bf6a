"""What every prompt for a person needs, whatever the terminal can show."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from hearts_env.cards import SUIT_SYMBOLS, SUITS


@contextmanager
def prompting() -> Iterator[None]:
    """Within this, no typed byte is an error, and Ctrl-C or Ctrl-D just ends the block."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # A file may have a mark.
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - gives input() line editing, where the system has it
    try:
        yield
    except (EOFError, KeyboardInterrupt):
        print()


def shown(names: Iterable[str], between: str = " ") -> str:
    """Cards, or bare suits, with the suits' symbols if standard output can hold them."""
    can_draw = b"?" not in SUIT_SYMBOLS.encode(sys.stdout.encoding or "utf-8", "replace")
    suits = dict(zip(SUITS, SUIT_SYMBOLS if can_draw else SUITS, strict=True))
    return between.join(name[:-1].replace("T", "10") + suits[name[-1]] for name in names)
