"""Text files, read as people really save them."""

import io
import os
from pathlib import Path
from typing import TextIO

from ..errors import InputError

AnyPath = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_HEAD_BYTES = 2**19  # Any whole config. Records can be too large to hold at once.


def open_text(path: AnyPath) -> TextIO:
    """Open a file for reading, whether it is UTF-8, UTF-16, UTF-32 or Windows-1252.

    A byte-order mark is dropped and every line ends in `\\n`. Reading never fails to decode.
    """
    from charset_normalizer import from_bytes

    try:
        file = io.BufferedReader(io.FileIO(Path(path)), _HEAD_BYTES)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file") from None
    except (OSError, ValueError) as error:
        raise unusable(path, "read", error) from None
    head = file.peek()  # Without seeking, so that pipes work.
    if len(head) == _HEAD_BYTES:
        head = head.rstrip(bytes(range(128, 256)))  # It may end within a character.
    fits = from_bytes(head, cp_isolation=_ENCODINGS, threshold=100)
    if not (texts := [fit for fit in fits if "\0" not in str(fit)[:1024]]):
        file.close()
        raise InputError(f"{path}: this is not a text file")
    # By its own ranking, the library would take a short UTF-8 file with a ♠ for Windows-1252.
    best = max(texts, key=lambda fit: (fit.bom, fit.encoding == "utf_8", fit.encoding == "cp1252"))
    return io.TextIOWrapper(file, best.encoding.replace("utf_8", "utf_8_sig"), "replace")


def unusable(path: AnyPath, verb: str, error: Exception) -> InputError:
    reason = getattr(error, "strerror", None) or str(error)
    if os.path.isdir(path):  # noqa: PTH112 (unlike pathlib, it never raises)
        reason = "it is a folder"
    elif isinstance(error, FileNotFoundError):
        reason = "its folder does not exist"
    return InputError(f"{path}: cannot be {verb}: {reason}")
