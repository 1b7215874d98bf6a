"""Writing a file so that a failure or a stop leaves the old one whole."""

import io
import os
import secrets
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from .textfile import AnyPath, unusable

_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_unfinished: dict[Path, int] = {}  # With the writer's process id, since a fork copies this.


@contextmanager
def replacing_bytes(path: AnyPath) -> Iterator[BinaryIO]:
    """Write to a new file, which takes the place of `path` only if the block succeeds."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 - never raise
        with _open(path, Path(path)) as file:  # A pipe or a device cannot be replaced.
            yield file
        return
    try:
        target = Path(path).resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("the file is read-only")
    except (OSError, ValueError) as error:
        raise unusable(path, "written", error) from None
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    with _removed_at_last(partial):
        with _open(path, partial) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        _replace(partial, target)


@contextmanager
def replacing_text(path: AnyPath) -> Iterator[TextIO]:
    """As `replacing_bytes`, for UTF-8."""
    with replacing_bytes(path) as file:
        # It holds back no text, and has a name because dropping it would close the file.
        text = io.TextIOWrapper(file, "utf-8", newline="\n", write_through=True)
        yield text


def _replace(partial: Path, target: Path) -> Path:
    """Windows refuses while the target is being read, so try for five seconds."""
    for _ in range(50):
        with suppress(PermissionError):
            return partial.replace(target)
        time.sleep(0.1)
    return partial.replace(target)


def _open(path: AnyPath, written: Path) -> BinaryIO:
    try:
        return written.open("wb")
    except OSError as error:
        raise unusable(path, "written", error) from None


@contextmanager
def _removed_at_last(partial: Path) -> Iterator[None]:
    """Remove this file when the block ends, even by a signal that nothing else handles."""
    unhandled = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    _unfinished[partial] = os.getpid()
    _handle(unhandled, _clean_up_and_stop)
    try:
        yield
    finally:
        with suppress(OSError):
            partial.unlink()
        del _unfinished[partial]
        _handle([n for n in unhandled if signal.getsignal(n) is _clean_up_and_stop], signal.SIG_DFL)


def _handle(numbers: list[signal.Signals], handler: Callable[..., None] | int) -> None:
    with suppress(ValueError):  # Only the main thread may.
        for number in numbers:
            signal.signal(number, handler)


def _clean_up_and_stop(number: int, _frame: object) -> None:
    for partial, writer in list(_unfinished.items()):
        if writer == os.getpid():
            with suppress(OSError):
                partial.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
