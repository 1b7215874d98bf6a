"""CSV in which users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"\s*[=+\-@＝＋－＠].*|[\t\r\n].*|[\d\s.,:/%$e+-]*\d%?|true|false", re.I | re.S
)


def csv_line(values: Iterable[object]) -> str:
    # The writer quotes only the line breaks that are in its terminator, so it keeps its CRLF.
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, values))
    return text.getvalue().removesuffix("\r\n") + "\n"


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}" if math.isfinite(value) else None
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.fullmatch(value) else value
