"""Text files, read as people really save them."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import TextIO

from .errors import InputError

AnyPath = str | os.PathLike[str]

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFFED_BYTES = 1024
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_AS_WINDOWS_1252 = "hearts_env.windows-1252"


def open_text(path: AnyPath) -> TextIO:
    """Open a file for reading, whether it is UTF-8, UTF-16, UTF-32 or Windows-1252.

    A byte-order mark is dropped and every line ends in `\\n`. Reading never fails to decode.
    """
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (the caller closes it)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file") from None
    except (OSError, ValueError) as error:
        raise unusable(path, "read", error) from None
    head = file.peek(_SNIFFED_BYTES)[:_SNIFFED_BYTES]  # Without seeking, so that pipes work.
    encoding = _encoding(head)
    if _CONTROL_CHARACTERS.search(head.decode(encoding, "replace")):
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
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark: our files begin in ASCII, so every other byte is zero.
    even, odd = head[0:8:2], head[1:8:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le"
    if odd and all(odd) and not any(even):
        return "utf-16-be"
    return "utf-8-sig"


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _decode_as_windows_1252)
