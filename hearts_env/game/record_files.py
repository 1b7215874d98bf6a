"""Game records as JSON Lines, one game a line. `docs/formats.md` describes the format."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from ..cards import card_names
from ..errors import InputError, brief
from ..files.atomic import replacing_text
from ..files.jsonlines import check_format, parse_line
from ..files.textfile import AnyPath, open_text, require_text
from ..rules.options import MAX_MATCH_HANDS, Rules
from .documents import Document, PerSeat, RuleOptions, Whole, typed_cards, validated
from .records import HandRecord, Record
from .replaying import checked_record

_Cards = Annotated[tuple[int, ...], PlainValidator(typed_cards)]
FORMAT = "hearts-env-record"
VERSION = 1
MAX_LINE_CHARACTERS = 4_000_000  # The longest match, of 1,000 hands, takes about 550,000.

_FOREIGN = f'this is not a game record, which is a line of JSON with "format": "{FORMAT}"'
_OPENING = json.dumps({"format": FORMAT})[:-1]


class _Hand(Document):
    deal: PerSeat[_Cards]
    pass_offset: Whole
    passes: PerSeat[_Cards] | None = None
    plays: _Cards = ()
    points: PerSeat[Whole] | None = None
    shooters: PerSeat[Whole] = ()


class _Start(Document):
    scores: PerSeat[Whole] = ()
    hand_number: Whole = 0


class _Game(Document):
    format: Any
    version: Any
    rules: RuleOptions
    episode: str = "match"
    names: PerSeat[Any] = ()
    start: _Start = _Start()
    hands: list[_Hand] = Field(max_length=MAX_MATCH_HANDS)


def record_from(value: Any) -> Record:
    game = validated(_Game, value)
    no_passes = ((),) * game.rules.players
    hands = tuple(HandRecord(**vars(hand)) for hand in game.hands)
    hands = tuple(replace(h, passes=no_passes) if h.passes is None else h for h in hands)
    start = game.start
    return Record(game.rules, hands, game.episode, start.scores, start.hand_number, game.names)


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
            record = checked_record(record_from(_parse(text)))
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
                record = checked_record(record_from(game)) if games == wanted else None
    if record is None:
        raise InputError(f"{path} has no game {wanted}: it holds {games or 'none'}")
    return record, games


def _game_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """The number and the text of each line that is not blank."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            require_text(line, f"{path}, line {number}")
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
    game = parse_line(line, "game")
    check_format(game, "game record", FORMAT, VERSION)
    return game
