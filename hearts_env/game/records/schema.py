"""The keys of a game record, and their types."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from ...rules.options import MAX_MATCH_HANDS
from ..documents import Document, PerSeat, RuleOptions, Whole, typed_cards, validated
from ..history import HandRecord, Record

_Cards = Annotated[tuple[int, ...], PlainValidator(typed_cards)]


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
