"""`Rules`: a preset with options on top, checked once and then immutable."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ..cards import card_name, parse_card, parse_cards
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

    def __init__(
        self, /, variant: str = "hearts", players: int | None = None, **options: Any
    ) -> None:
        for name in options:
            if name not in OPTIONS:
                raise RulesError(f"{brief(name)} is no rule option: {suggest(name, OPTIONS)}", name)
        with _blaming("variant"):
            variant = one_of("variant", variant, PRESETS)
        given = {name: value for name, value in options.items() if value is not None}
        self.__dict__.update(_resolve(variant, 4 if players is None else players, given))
        self._refuse_unplayable()

    @property
    def hand_size(self) -> int:
        return 52 // self.players

    @property
    def sides(self) -> int:
        """How many sides score. Seat `s` belongs to side `s % sides`."""
        return self.players // 2 if self.teams else self.players

    @cached_property
    def removed(self) -> tuple[int, ...]:
        """The cards that are never dealt."""
        names = REMOVED_CARDS[self.players] if self.extras == "remove" else ""
        return tuple(sorted(parse_cards(names)))

    @cached_property
    def penalty_total(self) -> int:
        return sum(worth for worth in self.points if worth > 0)

    @property
    def card_points(self) -> dict[str, int]:
        """The cards whose points differ from the preset's."""
        usual = _points(self.variant, {})
        return {card_name(c): worth for c, worth in enumerate(self.points) if worth != usual[c]}

    def to_dict(self) -> dict[str, Any]:
        """Every option as plain JSON values; `Rules(**rules.to_dict()) == rules`."""
        values = {name: getattr(self, name) for name in ("variant", "players", *OPTIONS)}
        return values | {"pass_cycle": list(self.pass_cycle)}

    def changes(self) -> dict[str, Any]:
        """The options that differ from the preset at this table size."""
        usual = Rules(self.variant, self.players).to_dict()
        changed = {name: value for name, value in self.to_dict().items() if value != usual[name]}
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
        if not self.penalty_total:
            raise RulesError("card_points leaves the deck with no penalty card", "card_points")
        for card in self.removed:
            if self.points[card]:
                raise RulesError(
                    f"card_points gives points to {card_name(card)}, which is removed with "
                    f"{self.players} players; extras='aside' keeps it in the deck",
                    "card_points",
                )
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


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RulesError(str(error), option) from None


def _number(name: str, value: object, low: int, high: int) -> int:
    with _blaming(name):
        return whole_number(name, value, low, high)


def _resolve(variant: str, players: int, given: dict[str, Any]) -> dict[str, Any]:
    preset = PRESETS[variant]
    players = _number("players", players, 3, MAX_SEATS)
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
    values["pass_count"] = _number("pass_count", asked["pass_count"], 0, 52 // players)
    with _blaming("pass_cycle"):
        cycle = _pass_cycle(asked.get("pass_cycle", PASS_CYCLES[players]), players)
    values["pass_cycle"] = cycle if values["pass_count"] else (0,)
    values["no_trick_bonus"] = _number(
        "no_trick_bonus", asked["no_trick_bonus"], -MAX_CARD_POINTS, MAX_CARD_POINTS
    )
    with _blaming("card_points"):
        values["points"] = _points(variant, asked.get("card_points", {}))
    return values | _match_length(given, preset.target, players)


def _pass_cycle(cycle: Any, players: int) -> tuple[int, ...]:
    if isinstance(cycle, str) or not isinstance(cycle, Sequence) or not 0 < len(cycle) <= MAX_CYCLE:
        raise InputError(
            f"pass_cycle must be a list of 1 to {MAX_CYCLE} seat offsets, not {brief(cycle)}"
        )
    return tuple(whole_number("each offset of pass_cycle", n, 0, players - 1) for n in cycle)


def _points(variant: str, card_points: Any) -> tuple[int, ...]:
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
    return tuple(changed.get(card, usual.get(card, 0)) for card in range(52))


def _match_length(given: dict[str, Any], target: int | None, players: int) -> dict[str, int | None]:
    if "target" in given and "rounds" in given:
        raise RulesError("give target or rounds, not both", "rounds")
    if "rounds" in given:
        return {"target": None, "rounds": _number("rounds", given["rounds"], 1, MAX_MATCH_HANDS)}
    if "target" in given:
        return {"target": _number("target", given["target"], 1, MAX_TARGET), "rounds": None}
    return {"target": target, "rounds": players if target is None else None}
