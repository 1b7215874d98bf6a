"""From what one seat knows, as JSON, to its view. `docs/bots.md` describes the format.

The known moves are made on a table that holds only the known cards, so the engine judges them.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator, StrictBool

from ..cards import card_name, card_names, from_set, parse_card, to_set
from ..checks import one_of, whole_number
from ..core.bits import ALL_CLUBS
from ..core.dealing import start_hand
from ..core.layout import GAME_OVER, HAND_OVER, PLAYING, TABLE, VIEW, blank_table
from ..core.moves import show_play
from ..core.sampling import possible_cards, sample_into
from ..core.scoring import score_hand
from ..core.stepping import ILLEGAL, see_seats, try_move
from ..errors import InputError, brief
from ..files.jsonlines import check_format
from ..rules.options import MAX_SEATS, why_absent
from .documents import Document, PerSeat, RuleOptions, Whole, typed_cards, validated
from .explain import why_illegal
from .snapshot import FORMAT, VERSION, Snapshot, row_of
from .start import EPISODES, checked_scores, cycle_position, join_match

SEAT_NAMES = tuple(f"seat {seat}" for seat in range(MAX_SEATS))
_WORKED_OUT = ("turn", "passing", "hand", "legal", "trick", "hand_points", "hearts_broken")


def _listed(value: Any) -> Sequence[Any]:
    if isinstance(value, str):
        return card_names(typed_cards(value)).split()
    if not isinstance(value, list | tuple) or len(value) > 52:
        raise InputError(f"expected a list of at most 52 cards, not {brief(value)}")
    return value


def _once_each(cards: Sequence[int]) -> Sequence[int]:
    if len(set(cards)) < len(cards):
        raise InputError(f"{card_name(Counter(cards).most_common(1)[0][0])} is there twice")
    return cards


def _cards(value: Any) -> tuple[int, ...]:
    return tuple(sorted(_once_each([parse_card(name) for name in _listed(value)])))


def _play(play: Any) -> tuple[int | None, int]:
    if isinstance(play, list | tuple) and len(play) == 2:
        return whole_number("a play's seat", play[0], 0, MAX_SEATS - 1), parse_card(play[1])
    return None, parse_card(play)


def _plays(value: Any) -> tuple[tuple[int | None, int], ...]:
    plays = tuple(map(_play, _listed(value)))
    _once_each([card for _, card in plays])
    return plays


_Cards = Annotated[tuple[int, ...], PlainValidator(_cards)]
_Plays = Annotated[tuple[tuple[int | None, int], ...], PlainValidator(_plays)]


class _Known(Document):
    format: Any
    version: Any
    rules: RuleOptions
    seat: Whole = 0
    pass_offset: Whole | None = None
    dealt: _Cards | None = None
    passed: _Cards = ()
    received: _Cards = ()
    plays: _Plays = ()
    scores: PerSeat[Whole] = ()
    hand_number: Whole = 0
    episode: str = "match"
    turn: Whole | None = None
    passing: StrictBool | None = None
    hand: _Cards | None = None
    legal: _Cards | None = None
    trick: _Plays | None = None
    hand_points: PerSeat[Whole] | None = None
    hearts_broken: StrictBool | None = None
    cycle_position: Whole | None = None
    cards_passed: Whole | None = None
    last_points: PerSeat[Whole] = ()
    last_shooter: Whole | None = Field(None, ge=0)
    playing_off: StrictBool = False
    over: StrictBool | None = None
    truncated: StrictBool | None = None


def snapshot_from(data: Any, seat_names: Sequence[str]) -> Snapshot:
    """`seat_names` are for the messages."""
    check_format(data, "view", FORMAT, VERSION)
    return _Position(validated(_Known, data), seat_names).view()


class _Position:
    def __init__(self, known: _Known, seat_names: Sequence[str]) -> None:
        self.known, self.rules, self.names = known, known.rules, seat_names
        self.seat = self._seat("seat", known.seat)
        self.turn = None if known.turn is None else self._seat("turn", known.turn)
        self.cards = [card for _, card in known.plays]
        self.tables = blank_table(self.rules).copy()
        self.table = self.tables[0]
        self.board = self.table["board"]

    def view(self) -> Snapshot:
        self._begin_hand()
        self._hold_own_cards()
        if self.board["pass_offset"] and not self.known.received and not self.cards:
            self._join_match(self.known.scores)
            self._stop_in_the_pass()
            view = self._seen_by(self.seat)
        else:
            self._finish_the_pass()
            self._play(self._seats_of_plays())
            view = self._seen_by(self.seat)
            self._check_that_a_deal_fits(view)
        self._check_the_rest(view)
        return view

    def _seat(self, name: str, value: int) -> int:
        return whole_number(name, value, 0, self.rules.players - 1)

    def _seen_by(self, seat: int) -> Snapshot:
        rows = np.empty(1, VIEW)
        see_seats(self.tables, np.zeros(1, np.int64), np.array([seat]), rows)
        return Snapshot(self.rules, rows)

    def _begin_hand(self) -> None:
        known, cycle = self.known, self.rules.pass_cycle
        if known.pass_offset is None and len(set(cycle)) > 1:
            raise InputError("it needs the key 'pass_offset', which is 0 in a hand with no pass")
        offset = cycle[0] if known.pass_offset is None else known.pass_offset
        first = cycle_position(self.rules, offset)
        position = known.hand_number % len(cycle)
        if known.cycle_position is not None:
            position = whole_number("cycle_position", known.cycle_position, 0, len(cycle) - 1)
            if cycle[position] != offset:
                raise InputError(f"pass_offset is not {offset} at {position} of {list(cycle)}")
        self.board["cycle_position"] = position if cycle[position] == offset else first
        self.board["one_hand"] = one_of("episode", known.episode, EPISODES) == "hand"
        start_hand(self.table)

    def _join_match(self, scores: Sequence[int], finished: bool = False) -> None:
        known, rules, board = self.known, self.rules, self.board
        board["playing_off"] = known.playing_off and not finished
        join_match(rules, self.table, scores, known.hand_number)
        if finished and rules.play_off_ties and not board["one_hand"]:
            # Negative points can take every score back under the target, in a play-off.
            board["playing_off"] |= known.playing_off or bool(known.over and not known.truncated)
        if known.last_points:
            board["last_points"][: rules.players] = checked_scores(rules, known.last_points)
        shooter = -1 if known.last_shooter is None else known.last_shooter
        board["shooter"] = whole_number("last_shooter", shooter, -1, rules.sides - 1)

    def _hold_own_cards(self) -> None:
        known, rules = self.known, self.rules
        dealt, passed, received = known.dealt, known.passed, known.received
        if dealt is None:
            if known.hand is None or any(seat is None for seat, _ in known.plays):
                raise InputError("it needs the key 'dealt', or else 'hand' and each play's seat")
            played = (card for seat, card in known.plays if seat == self.seat)
            dealt = tuple({*known.hand, *played, *passed} - {*received})
        count = rules.pass_count if self.board["pass_offset"] else 0
        if len(dealt) != rules.hand_size:
            raise InputError(f"a dealt hand has {rules.hand_size} cards, not {len(dealt)}")
        for card in sorted({*dealt, *received, *self.cards} & {*rules.removed}):
            raise InputError(f"{card_name(card)} is {why_absent(rules)}")
        if not count and (passed or received):
            raise InputError("this hand has no pass, so no cards are passed or received")
        if len(passed) > count or (len(passed) < count and (received or self.cards)):
            raise InputError(f"{count} cards are passed, not {len(passed)}")
        if len(received) != count and (received or self.cards):
            raise InputError(f"{count} cards are received, not {len(received)}")
        for card in sorted({*passed} - {*dealt}):
            raise InputError(f"{card_name(card)} was passed, but it is not in the dealt hand")
        for card in sorted({*received} & {*dealt}):
            raise InputError(f"{card_name(card)} is seen twice: it was both dealt and received")
        self.table["dealt"][self.seat] = to_set(dealt)
        self.table["passed"][self.seat] = to_set(passed)
        self.table["hands"][self.seat] = to_set(dealt) ^ to_set(passed) | to_set(received)

    def _stop_in_the_pass(self) -> None:
        """Seats choose their cards in turn, from seat 0, so the count says who is to act."""
        count, mine, total = self.rules.pass_count, len(self.known.passed), self.known.cards_passed
        if total is None:
            own_turn = self.turn in (None, self.seat)
            total = self.seat * count + mine if own_turn else (self.turn or 0) * count
        if total == self.rules.players * count:
            raise InputError("every seat has passed, so it needs the cards received")
        total = whole_number("cards_passed", total, 0, self.rules.players * count - 1)
        if (due := min(max(total - self.seat * count, 0), count)) != mine:
            raise InputError(
                f"seats pass in turn from seat 0, so seat {self.seat} has passed {due} cards "
                f"by now, not {mine}"
            )
        self.board["cards_passed"], self.board["turn"] = total, total // count

    def _finish_the_pass(self) -> None:
        players, offset = self.rules.players, int(self.board["pass_offset"])
        self.table["passed"][(self.seat - offset) % players] = to_set(self.known.received)
        self.table["hands"][(self.seat + offset) % players] |= to_set(self.known.passed)
        self.board["cards_passed"] = players * len(self.known.passed)
        self.board["phase"], self.board["turn"] = PLAYING, self._first_leader()

    def _first_leader(self) -> int:
        players, hand = self.rules.players, int(self.table["hands"][self.seat])
        for index, (seat, _) in enumerate(self.known.plays[:players]):
            if seat is not None:
                return (self._seat("a play's seat", seat) - index) % players
        for index, card in enumerate(self.cards[:players]):
            if hand >> card & 1:
                return (self.seat - index) % players
        if len(self.cards) >= players:
            first = card_names(self.cards[:players])
            raise InputError(f"none of the first trick, {first}, is from the hand")
        return ((self.seat if self.turn is None else self.turn) - len(self.cards)) % players

    def _seats_of_plays(self) -> list[int]:
        """Who made each play. This also settles the match's scores before the hand."""
        rules, board, scores = self.rules, self.board.copy(), self.known.scores
        if len(self.cards) > rules.players * rules.hand_size:
            raise InputError("there are more plays than cards dealt")
        rule_row = self.table["rules"]
        for card in self.cards:
            show_play(rule_row, board, card)
        if finished := len(self.cards) == rules.players * rules.hand_size:
            score_hand(rule_row, board)
            gained = board["last_points"][: rules.players]
            scores = (checked_scores(rules, scores) - gained).tolist() if scores else ()
        self._join_match(scores, finished)
        return board["play_seats"][: len(self.cards)].tolist()

    def _play(self, seats: list[int]) -> None:
        self.table["hands"][: self.rules.players] = self._known_hands(seats)
        for number, (seat, card) in enumerate(zip(seats, self.cards, strict=True), 1):
            if try_move(self.tables, 0, card) == ILLEGAL:
                view = self._seen_by(seat)
                reason = why_illegal(view, card)
                if card in view.hand and view.legal:
                    reason += f" (it held {card_names(view.legal)})"
                raise InputError(f"play {number}, by {self.names[seat]}: {reason}")
        if self.board["phase"] == HAND_OVER:
            raise InputError("this hand is over and the match goes on: describe the next hand")

    def _known_hands(self, seats: list[int]) -> list[int]:
        """The cards that each seat is known to have held when play began."""
        rules, names = self.rules, self.names
        hands: list[int] = self.table["hands"][: rules.players].tolist()
        holders = {card: seat for seat, hand in enumerate(hands) for card in from_set(hand)}
        for number, (seat, (stated, card)) in enumerate(zip(seats, self.known.plays, strict=True)):
            at = f"play {number + 1}, {card_name(card)}, falls to {names[seat]}"
            if stated not in (None, seat):
                raise InputError(f"{at}, not to seat {stated}")
            if (holder := holders.setdefault(card, seat)) != seat:
                raise InputError(f"{at}, but that card is seen twice: {names[holder]} held it")
            if seat != self.seat:
                hands[seat] |= 1 << card

        leader, deck = int(self.board["turn"]), int(self.table["rules"]["deck"])
        club = from_set(deck & ALL_CLUBS)[0]
        if club not in holders and deck.bit_count() == rules.players * rules.hand_size:
            if leader == self.seat:
                raise InputError(
                    f"{names[leader]} does not hold {card_name(club)}, so another seat leads first"
                )
            hands[leader] |= 1 << club
        if holders.get(club, leader) != leader:
            raise InputError(
                f"{names[holders[club]]} held {card_name(club)}, so it leads the first trick, "
                f"and not {names[leader]}"
            )
        return hands

    def _check_that_a_deal_fits(self, view: Snapshot) -> None:
        """No group of holders may have more cards forced on it than it has room for."""
        rules, row = self.rules, row_of(view)
        possible: list[int] = possible_cards(row[0]).tolist()[: rules.players]
        room = [rules.hand_size] * rules.players
        for seat, _ in view.plays:
            room[seat] -= 1
        deck = int(self.table["rules"]["deck"])
        room[self.seat] = deck.bit_count() - rules.players * rules.hand_size  # Set aside.
        unseen = deck & ~int(self.table["hands"][self.seat] | self.board["played"])
        for size in range(rules.players):
            for group in combinations(range(rules.players), size):
                forced = unseen
                for holder, cards in enumerate(possible):
                    forced &= -1 if holder in group else ~cards
                if forced.bit_count() > (space := sum(room[holder] for holder in group)):
                    raise self._no_room(card_names(from_set(forced)), group, space)
        try:  # The rules can also forbid a mix of cards, though they allow each one.
            sample_into(row.copy(), 0, np.zeros(1, TABLE))
        except ValueError:
            raise InputError("no deal fits these plays") from None

    def _no_room(self, cards: str, group: Sequence[int], space: int) -> InputError:
        holders = ("the cards set aside" if s == self.seat else self.names[s] for s in group)
        where = f"only be with {' or '.join(holders)}, with room for {space}"
        return InputError(
            f"no deal fits these plays: {cards} can {where if group else 'be in no hand'}"
        )

    def _check_the_rest(self, view: Snapshot) -> None:
        """Keys that follow from the others may be left out, but may not contradict them."""
        known, board = self.known, self.board
        found = {key: getattr(view, key) for key in _WORKED_OUT} | {
            "cards_passed": board["cards_passed"],
            "over": board["phase"] == GAME_OVER,
            "truncated": board["truncated"],
        }
        for key, value in found.items():
            stated = getattr(known, key)
            if key == "trick" and stated is not None and all(seat is None for seat, _ in stated):
                value = tuple((None, card) for _, card in value)
            if stated is not None and stated != value:
                raise InputError(
                    f"{key} does not fit the rest of the view, which gives {view.to_dict()[key]}"
                )
