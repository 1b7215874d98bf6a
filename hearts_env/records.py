"""Game records as JSON Lines, one game a line. `docs/records.md` describes the format."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from typing import Any

from .atomic import replacing_text
from .cards import card_names, parse_cards
from .checks import whole_number
from .errors import InputError, brief, suggest
from .history import HandRecord, Record
from .replaying import checked_record, replay
from .rules import MAX_MATCH_HANDS, MAX_SEATS, Rules
from .start import MAX_SCORE
from .textfile import AnyPath, open_text

__all__ = ["iter_records", "load_records", "record_to_json", "replay", "save_records"]

FORMAT = "hearts-env-record"
VERSION = 1
MAX_LINE_CHARACTERS = 4_000_000  # The longest match, of 1,000 hands, takes about 550,000.
MAX_NESTING = 8  # A record has 4 levels.

_GAME_KEYS = ("format", "version", "rules", "episode", "names", "start", "hands")
_START_KEYS = ("scores", "hand_number")
_HAND_KEYS = ("deal", "pass_offset", "passes", "plays", "points", "shooters")
_FOREIGN = f'this is not a game record, which is a line of JSON with "format": "{FORMAT}"'
_OPENING = json.dumps({"format": FORMAT})[:-1]
# The closing quote is optional, so that a string that was cut off is still scanned only once.
_STRING_OR_FILLER = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++')


def save_records(path: AnyPath, records: Iterable[Record]) -> int:
    """Write the games as they come, and return how many. On a failure `path` stays as it was."""
    saved = 0
    with replacing_text(path) as file:
        for record in records:
            file.write(record_to_json(record) + "\n")
            saved += 1
    return saved


def load_records(path: AnyPath) -> list[Record]:
    """Every game in a file, each checked by playing it through the rules."""
    return list(iter_records(path))


def iter_records(path: AnyPath) -> Iterator[Record]:
    """Like `load_records`, but holds only one game at a time."""
    for number, text in _game_lines(path):
        with _naming_line(path, number):
            record = _record_from(_parse(text))
        yield record


def pick_game(path: AnyPath, wanted: int) -> tuple[Record, int]:
    """Game number `wanted`, from 1, and how many the file holds.

    The others are only counted: checking thousands of them would take many seconds.
    """
    record, games = None, 0
    for games, (number, text) in enumerate(_game_lines(path), 1):
        if games in (1, wanted):  # The first tells a foreign file at once.
            with _naming_line(path, number):
                game = _parse(text)
                record = _record_from(game) if games == wanted else None
    if record is None:
        raise InputError(f"{path} has no game {wanted}: it holds {games or 'none'}")
    return record, games


def _game_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """The number and the text of each line that is not blank."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            with _naming_line(path, number):
                _check_length(line.removesuffix("\n"))
            # Joined files have byte-order marks inside; old Windows tools end with Ctrl-Z.
            if text := line.strip().strip("\ufeff\x1a").strip():
                yield number, text


@contextmanager
def _naming_line(path: AnyPath, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def record_to_json(record: Record) -> str:
    """One line of a record file, without its newline."""
    if not isinstance(record, Record):
        raise TypeError(f"expected a Record, as Game.record gives, not {brief(record)}")
    line = json.dumps(
        {
            "format": FORMAT,
            "version": VERSION,
            "rules": _rules_to_dict(record.rules),
            "episode": record.episode,
            "names": record.names,
            "start": {
                "scores": record.start_scores or [0] * record.rules.players,
                "hand_number": record.start_hand_number,
            },
            "hands": [_hand_to_dict(hand) for hand in record.hands],
        }
    )
    _check_length(line)
    return line


_rules_to_dict = lru_cache(maxsize=64)(Rules.to_dict)


def _hand_to_dict(hand: HandRecord) -> dict[str, Any]:
    size = len(hand.deal)
    return {
        "deal": [card_names(cards) for cards in hand.deal],
        "pass_offset": hand.pass_offset,
        "passes": [card_names(cards) for cards in hand.passes],
        "plays": ", ".join(
            card_names(hand.plays[lead : lead + size]) for lead in range(0, len(hand.plays), size)
        ),
        "points": hand.points,
        "shooters": hand.shooters,
    }


def _check_length(line: str) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"a game record may have at most {MAX_LINE_CHARACTERS:,} characters")


def _parse(line: str) -> dict[str, Any]:
    """The JSON object on a line, if it is a record of a version that we can read."""
    if line in ("{", "["):
        raise InputError(f"{_FOREIGN}; JSON that is spread over several lines cannot be read")
    if not line.startswith("{") or not (FORMAT in line or _OPENING.startswith(line)):
        raise InputError(_FOREIGN)
    depth = 0
    for depth in accumulate(1 if mark in "[{" else -1 for mark in _STRING_OR_FILLER.sub("", line)):
        if depth > MAX_NESTING:
            raise InputError(f"lists and objects may be nested at most {MAX_NESTING} deep")
    try:
        game = json.loads(line, object_pairs_hook=_without_repeats, parse_int=_short_number)
    except json.JSONDecodeError as error:
        if depth > 0 and (error.pos >= len(line) - 6 or error.msg.startswith("Unterminated")):
            raise InputError("the game is cut off before its end") from None
        raise InputError(f"broken JSON at column {error.colno}: {error.msg}") from None
    if game.get("format") != FORMAT:
        raise InputError(_FOREIGN)
    version = whole_number("version", game.get("version"), 1, 10**9)
    if version > VERSION:
        raise InputError(
            f"this record has the newer version {version}, and this release reads up to "
            f"{VERSION}: upgrade hearts-env"
        )
    return game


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


def _record_from(game: dict[str, Any]) -> Record:
    game = _fields("a game", game, _GAME_KEYS, required=("rules", "hands"))
    start = _fields("start", game.get("start", {}), _START_KEYS)
    if not isinstance(game["rules"], dict):
        raise InputError(f"rules must be an object, not {brief(game['rules'])}")
    rules = _rules_from(json.dumps(game["rules"]))
    hands = []
    for number, hand in enumerate(_list("hands", game["hands"], MAX_MATCH_HANDS), 1):
        try:
            hands.append(_hand_from(hand, rules))
        except InputError as error:
            raise InputError(f"hand {number}: {error}") from None
    return checked_record(
        Record(
            rules,
            tuple(hands),
            episode=game.get("episode", "match"),
            start_scores=_numbers("scores", start.get("scores", [])),
            start_hand_number=whole_number(
                "hand_number", start.get("hand_number", 0), 0, MAX_MATCH_HANDS - 1
            ),
            names=tuple(_list("names", game.get("names", []))),
        )
    )


@lru_cache(maxsize=8)
def _rules_from(text: str) -> Rules:
    return Rules(**json.loads(text))


def _hand_from(hand: Any, rules: Rules) -> HandRecord:
    hand = _fields("a hand", hand, _HAND_KEYS, required=("deal", "pass_offset"))
    passes = hand.get("passes", [""] * rules.players)
    return HandRecord(
        deal=tuple(_cards("deal", cards) for cards in _list("deal", hand["deal"])),
        pass_offset=whole_number("pass_offset", hand["pass_offset"], 0, rules.players - 1),
        passes=tuple(_cards("passes", cards) for cards in _list("passes", passes)),
        plays=_cards("plays", hand.get("plays", "")),
        points=_numbers("points", hand["points"]) if "points" in hand else None,
        shooters=_numbers("shooters", hand.get("shooters", [])),
    )


def _fields(
    name: str, value: Any, keys: tuple[str, ...], required: tuple[str, ...] = ()
) -> dict[str, Any]:
    """The entries of an object. A null is the same as leaving its key out."""
    if not isinstance(value, dict):
        raise InputError(f"{name} must be an object, not {brief(value)}")
    for key in value:
        if key not in keys:
            raise InputError(f"{brief(key)} is no key of {name}: {suggest(key, keys)}")
    for key in required:
        if value.get(key) is None:
            raise InputError(f"{name} needs the key {key!r}")
    return {key: entry for key, entry in value.items() if entry is not None}


def _list(name: str, value: Any, longest: int = MAX_SEATS) -> list[Any]:
    if not isinstance(value, list) or len(value) > longest:
        raise InputError(f"{name} must be a list of at most {longest:,}, not {brief(value)}")
    return value


def _numbers(name: str, values: Any) -> tuple[int, ...]:
    return tuple(
        whole_number(f"each of {name}", n, -MAX_SCORE, MAX_SCORE) for n in _list(name, values)
    )


def _cards(name: str, text: Any) -> tuple[int, ...]:
    try:
        if isinstance(text, str) and len(text) > 2_000:
            raise InputError("this is too long to be at most 52 cards")
        return parse_cards(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
