"""`Rules`: a preset with options on top, checked once and then immutable."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import islice
from typing import Any

from ..cards import CLUBS, QUEEN_OF_SPADES, card_name, card_names, parse_card, parse_cards
from ..checks import one_of, whole_number
from ..errors import InputError, RulesError, brief, suggest
from .presets import DEFAULT_OPTIONS, PASS_CYCLES, PRESETS, REMOVED_CARDS

MAX_SEATS = 6
MAX_CYCLE = 12
MAX_CARD_POINTS = 1_000
MAX_TARGET = 1_000_000
MAX_MATCH_HANDS = 1_000

CHOICES = {
    "extras": ("remove", "aside"),
    "opening_lead": ("lowest_club", "any_club", "any"),
    "moon": ("add", "subtract", "off"),
    "moon_needs": ("all", "dealt"),
}
FLAGS = tuple(name for name, value in DEFAULT_OPTIONS.items() if isinstance(value, bool))


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The rules of one game. An option that is left out, or None, has its preset's value.

    >>> rules = Rules("omnibus", players=5, moon="subtract")
    >>> rules.hand_size, rules.pass_cycle, rules.penalty_total
    (10, (1, 4, 0), 26)
    """

    variant: str
    players: int
    extras: str
    pass_count: int
    pass_cycle: tuple[int, ...]
    first_trick_safe: bool
    must_break_hearts: bool
    queen_breaks_hearts: bool
    lead_hearts_over_queen: bool
    opening_lead: str
    points: tuple[int, ...]  # Of each of the 52 cards: the preset's, with `card_points` on top.
    no_trick_bonus: int
    moon: str
    moon_needs: str
    target: int | None
    rounds: int | None
    play_off_ties: bool
    teams: bool
    deck: tuple[int, ...]  # The cards in play, sorted: those dealt, and any that lie aside.

    def __init__(
        self, /, variant: str = "hearts", players: int | None = None, **options: Any
    ) -> None:
        for name in options:
            if name not in OPTIONS:
                raise RulesError(f"{brief(name)} is no rule option: {suggest(name, OPTIONS)}", name)
        with _blaming("variant"):
            variant = one_of("variant", variant, PRESETS)
        given = {name: value for name, value in options.items() if value is not None}
        self.__dict__.update(_resolve(variant, players, given))
        self._refuse_unplayable()

    @property
    def hand_size(self) -> int:
        return len(self.deck) // self.players

    @property
    def sides(self) -> int:
        """How many sides score. Seat `s` belongs to side `s % sides`."""
        return self.players // 2 if self.teams else self.players

    @cached_property
    def removed(self) -> tuple[int, ...]:
        """The cards that are never dealt."""
        return tuple(card for card in range(52) if card not in self.deck)

    @cached_property
    def penalty_total(self) -> int:
        return sum(worth for worth in self.points if worth > 0)

    @property
    def card_points(self) -> dict[str, int]:
        """The cards whose points differ from the preset's."""
        usual = _points(self.variant, self.deck, {})
        return {card_name(c): worth for c, worth in enumerate(self.points) if worth != usual[c]}

    def to_dict(self) -> dict[str, Any]:
        """The options as plain JSON values; `Rules(**rules.to_dict()) == rules`.

        A game of the full deck has no key `deck`.
        """
        values = {name: getattr(self, name) for name in ("variant", "players", *OPTIONS)}
        values |= {"pass_cycle": list(self.pass_cycle), "deck": card_names(self.deck)}
        if _has_full_deck(self) and "deck" not in PRESETS[self.variant].options:
            del values["deck"]
        return values

    def changes(self) -> dict[str, Any]:
        """The options that differ from the preset at this table size."""
        usual = Rules(self.variant, self.players).to_dict()
        changed = {key: value for key, value in self.to_dict().items() if value != usual.get(key)}
        if self.pass_cycle == (PASS_CYCLES[self.players] if self.pass_count else (0,)):
            changed.pop("pass_cycle", None)
        elif self.pass_count:
            changed["pass_cycle"] = list(self.pass_cycle)
        return {name: value for name, value in changed.items() if value is not None}

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.changes().items())
        return f"Rules({self.variant!r}, players={self.players}{options})"

    def __str__(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self.changes().items())
        return f"{self.variant} for {self.players}" + (f" ({options})" if options else "")

    def _refuse_unplayable(self) -> None:
        if self.teams and self.players % 2:
            raise RulesError(f"teams need 4 or 6 players, not {self.players}", "teams")
        for card in self.removed:
            if self.points[card]:
                keep = "; extras='aside' keeps it in the deck" if _has_full_deck(self) else ""
                raise RulesError(
                    f"card_points gives points to {card_name(card)}, which is "
                    f"{why_absent(self)}{keep}",
                    "card_points",
                )
        if not self.penalty_total:
            raise RulesError(
                "the deck has no penalty card: it needs a card that is worth more than 0",
                "card_points" if self.card_points else "deck",
            )
        for name in ("queen_breaks_hearts", "lead_hearts_over_queen"):
            if getattr(self, name) and QUEEN_OF_SPADES not in self.deck:
                raise RulesError(f"{name} is about QS, which is not in the deck", name)
        if self.target is not None and sum(self.points) <= 0:
            raise RulesError(
                f"the deck's points sum to {sum(self.points)}, so a target might never be "
                "reached; give rounds instead",
                "card_points",
            )


OPTIONS = tuple("card_points" if f.name == "points" else f.name for f in fields(Rules)[2:])


def as_rules(rules: Rules | str) -> Rules:
    """Accept a preset's name wherever rules are asked for."""
    return rules if isinstance(rules, Rules) else Rules(rules)


def why_absent(rules: Rules) -> str:
    """For a message about one of `rules.removed`, after "is"."""
    return f"removed with {rules.players} players" if _has_full_deck(rules) else "not in the deck"


def _has_full_deck(rules: Rules) -> bool:
    return rules.deck == _full_deck(rules.players, rules.extras)


@cache
def _full_deck(players: int, extras: str) -> tuple[int, ...]:
    removed = parse_cards(REMOVED_CARDS[players]) if extras == "remove" else ()
    return tuple(card for card in range(52) if card not in removed)


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RulesError(str(error), option) from None


def _number(name: str, value: object, low: int, high: int) -> int:
    with _blaming(name):
        return whole_number(name, value, low, high)


def _resolve(variant: str, players: int | None, given: dict[str, Any]) -> dict[str, Any]:
    preset = PRESETS[variant]
    players = _number("players", preset.players if players is None else players, 3, MAX_SEATS)
    if players not in preset.table_sizes:
        sizes = " or ".join(map(str, preset.table_sizes))
        raise RulesError(f"{variant} is played by {sizes} players, not {players}", "players")

    asked = DEFAULT_OPTIONS | preset.options | given
    values: dict[str, Any] = {"variant": variant, "players": players}
    if asked["moon"] is False:  # How YAML 1.1 readers pass on `moon: off`.
        asked["moon"] = "off"
    for name, choices in CHOICES.items():
        with _blaming(name):
            values[name] = one_of(name, asked[name], choices)
    for name in FLAGS:
        if not isinstance(asked[name], bool):
            raise RulesError(f"{name} must be true or false, not {brief(asked[name])}", name)
        values[name] = asked[name]
    with _blaming("deck"):
        deck = values["deck"] = _deck(asked.get("deck"), players, values["extras"])
    size = len(deck) // players
    with _blaming("pass_count"):
        name = f"with hands of {size}, pass_count"
        values["pass_count"] = whole_number(name, asked["pass_count"], 0, size)
    with _blaming("pass_cycle"):
        cycle = _pass_cycle(asked.get("pass_cycle", PASS_CYCLES[players]), players)
    values["pass_cycle"] = cycle if values["pass_count"] else (0,)
    values["no_trick_bonus"] = _number(
        "no_trick_bonus", asked["no_trick_bonus"], -MAX_CARD_POINTS, MAX_CARD_POINTS
    )
    with _blaming("card_points"):
        values["points"] = _points(variant, deck, asked.get("card_points", {}))
    return values | _match_length(given, preset.target, players)


def _deck(asked: Any, players: int, extras: str) -> tuple[int, ...]:
    cards = range(52) if asked is None else _listed_cards(asked)
    if len(cards) == 52:
        return _full_deck(players, extras)
    spare = len(cards) % players
    if len(cards) < players:
        raise InputError(f"a deck of {len(cards)} cannot give a card to each of {players} players")
    if spare and extras == "remove":
        raise InputError(
            f"a deck of {len(cards)} cards does not divide among {players} players: take out "
            f"{spare}, add {players - spare}, or lay the rest face down with extras='aside'"
        )
    if sum(card // 13 == CLUBS for card in cards) <= spare:
        needed = f"{spare + 1} clubs, since {spare} may lie aside" if spare else "a club"
        raise InputError(f"the lowest club decides who leads first, so the deck needs {needed}")
    return tuple(sorted(cards))


def _listed_cards(deck: Any) -> Sequence[int]:
    try:
        if not isinstance(deck, str):
            deck = " ".join(c if isinstance(c, str) else card_name(c) for c in islice(deck, 53))
    except TypeError:
        raise InputError(f"deck must be cards, as in 'QC KC QH QS', not {brief(deck)}") from None
    cards = parse_cards(deck)
    for card, times in Counter(cards).items():
        if times > 1:
            raise InputError(f"the deck repeats {card_name(card)}")
    return cards


def _pass_cycle(cycle: Any, players: int) -> tuple[int, ...]:
    if isinstance(cycle, str) or not isinstance(cycle, Sequence) or not 0 < len(cycle) <= MAX_CYCLE:
        raise InputError(
            f"pass_cycle must be a list of 1 to {MAX_CYCLE} seat offsets, not {brief(cycle)}"
        )
    return tuple(whole_number("each offset of pass_cycle", n, 0, players - 1) for n in cycle)


def _points(variant: str, deck: Sequence[int], card_points: Any) -> tuple[int, ...]:
    if not isinstance(card_points, Mapping):
        raise InputError(
            f"card_points must map cards to points, as in {{'JD': -10}}, not {brief(card_points)}"
        )
    changed: dict[int, int] = {}
    for name, worth in card_points.items():
        card = parse_card(name)
        if card in changed:
            raise InputError(f"card_points names {card_name(card)} twice")
        changed[card] = whole_number(
            f"card_points of {card_name(card)}", worth, -MAX_CARD_POINTS, MAX_CARD_POINTS
        )
    usual = {parse_card(name): worth for name, worth in PRESETS[variant].points.items()}
    return tuple(changed.get(card, usual.get(card, 0) * (card in deck)) for card in range(52))


def _match_length(given: dict[str, Any], target: int | None, players: int) -> dict[str, int | None]:
    if "target" in given and "rounds" in given:
        raise RulesError("give target or rounds, not both", "rounds")
    if "rounds" in given:
        return {"target": None, "rounds": _number("rounds", given["rounds"], 1, MAX_MATCH_HANDS)}
    if "target" in given:
        return {"target": _number("target", given["target"], 1, MAX_TARGET), "rounds": None}
    return {"target": target, "rounds": players if target is None else None}
