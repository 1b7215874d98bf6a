"""Our versioned formats of JSON, as far as they can be checked without knowing their keys."""

import json
import re
from itertools import accumulate
from typing import Any

from ..checks import check_version
from ..errors import InputError, brief

MAX_NESTING = 8

# The closing quote is optional, so that a string that was cut off is still scanned only once.
_STRING_OR_FILLER = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++')


def parse_line(line: str, noun: str) -> Any:
    depth = 0
    for depth in accumulate(1 if mark in "[{" else -1 for mark in _STRING_OR_FILLER.sub("", line)):
        if depth > MAX_NESTING:
            raise InputError(f"lists and objects may be nested at most {MAX_NESTING} deep")
    try:
        return json.loads(line, object_pairs_hook=_without_repeats, parse_int=_short_number)
    except json.JSONDecodeError as error:
        if depth > 0 and (error.pos >= len(line) - 6 or error.msg.startswith("Unterminated")):
            raise InputError(f"the {noun} is cut off before its end") from None
        raise InputError(f"broken JSON at column {error.colno}: {error.msg}") from None


def check_format(document: Any, noun: str, name: str, newest: int) -> None:
    if not isinstance(document, dict) or document.get("format") != name:
        raise InputError(f'this is not a {noun}, which is a JSON object with "format": "{name}"')
    check_version(f"this {noun}", document.get("version"), newest)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise InputError(f"the key {brief(key)} is repeated")
        values[key] = value
    return values


def _short_number(digits: str) -> int:
    if len(digits) > 30:
        raise InputError(f"a number of {len(digits):,} digits is too long")
    return int(digits)
