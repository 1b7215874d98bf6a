"""Text files, read as people really save them."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import TextIO

from ..errors import InputError

AnyPath = str | os.PathLike[str]

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_HEAD_BYTES = 2**19  # Any whole config. Records can be too large to hold at once.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_AS_WINDOWS_1252 = "hearts_env.windows-1252"


def open_text(path: AnyPath) -> TextIO:
    """Open a file for reading, whether it is UTF-8, UTF-16, UTF-32 or Windows-1252.

    A byte-order mark is dropped and every line ends in `\\n`. Reading never fails to decode.
    """
    try:
        file = io.BufferedReader(io.FileIO(Path(path)), _HEAD_BYTES)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file") from None
    except (OSError, ValueError) as error:
        raise unusable(path, "read", error) from None
    head = file.peek()  # Without seeking, so that pipes work.
    encoding = _encoding(head)
    if _CONTROL_CHARACTERS.search(head[:1024].decode(encoding, "replace")):
        file.close()
        raise InputError(f"{path}: this is not a text file")
    errors = _AS_WINDOWS_1252 if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(file, encoding, errors)


def unusable(path: AnyPath, verb: str, error: Exception) -> InputError:
    reason = getattr(error, "strerror", None) or str(error)
    if os.path.isdir(path):  # noqa: PTH112 (unlike pathlib, it never raises)
        reason = "it is a folder"
    elif isinstance(error, FileNotFoundError):
        reason = "its folder does not exist"
    return InputError(f"{path}: cannot be {verb}: {reason}")


def _encoding(head: bytes) -> str:
    if b"\0" not in head[:8] and head not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        # Left to guess, the library takes a short UTF-8 file with a ♠ in it for Windows-1252.
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    best = from_bytes(head, cp_isolation=_WIDE, threshold=10).best()
    return best.encoding if best else "utf-8-sig"


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _decode_as_windows_1252)
