"""A view as text for a language model. A released wording never changes: add a version."""

from collections.abc import Iterator, Sequence

from ..cards import SUIT_NAMES, card_name, card_names
from ..errors import InputError, brief
from .rulebook import counted, rulebook
from .snapshot import Snapshot, board_of

MAX_LENGTH = 4096


def text_of(view: Snapshot, version: int = 1) -> str:
    """What changes least comes first, so that a server can cache a long start of the prompt."""
    if version != 1:
        raise InputError(f"the text has only version 1, not {brief(version)}")
    one_hand = board_of(view, "one_hand")
    lines = [rulebook(view.rules, one_hand), "", *_match(view, one_hand), *_pass(view)]
    if not view.passing:
        lines += _play(view)
    return "\n".join([*lines, *_request(view)])


def cards_wanted(view: Snapshot) -> int:
    """How many cards the seat to act may choose at once: one, or the rest of its pass."""
    return view.rules.pass_count - len(view.passed) if view.passing else 1


def legal_line(view: Snapshot) -> str:
    return f"Legal cards: {card_names(view.legal)}"


def _match(view: Snapshot, one_hand: bool) -> Iterator[str]:
    rules = view.rules
    partner = f" Your partner is seat {(view.seat + rules.sides) % rules.players}."
    yield f"You are seat {view.seat}.{partner * rules.teams}"
    if view.turn is None:
        return
    if not one_hand:
        playing_off = ", which plays off a tie" * board_of(view, "playing_off")
        yield f"This is hand {view.hand_number + 1}{playing_off}."
    if any(view.scores) or not one_hand:
        yield f"Scores before this hand: {_by_seat(view, view.scores)}."
    yield from _last_hand(view)


def _last_hand(view: Snapshot) -> Iterator[str]:
    points, shooter = board_of(view, "last_points"), board_of(view, "shooter")
    if any(points):
        moon = f" The moon was shot by {_side(view, shooter)}." if shooter >= 0 else ""
        yield f"The last hand scored: {_by_seat(view, points)}.{moon}"


def _pass(view: Snapshot) -> Iterator[str]:
    rules, offset = view.rules, view.pass_offset
    cycle = rules.pass_cycle
    if cycle.count(offset) > 1 and len(set(cycle)) > 1 and not board_of(view, "one_hand"):
        yield f"This hand is number {board_of(view, 'cycle_position') + 1} of the cycle of passes."
    taker, giver = (view.seat + offset) % rules.players, (view.seat - offset) % rules.players
    if not offset:
        yield from ["This hand has no pass."] * any(cycle)
    elif view.passing:
        yield f"You pass to seat {taker}, and will receive from seat {giver}."
        if view.passed:
            yield f"You have chosen to pass {card_names(view.passed)}."
    else:
        yield (
            f"You passed {card_names(view.passed)} to seat {taker}, and received "
            f"{card_names(view.received)} from seat {giver}."
        )


def _play(view: Snapshot) -> Iterator[str]:
    rules, plays = view.rules, view.plays
    tricks = [plays[at : at + rules.players] for at in range(0, len(plays), rules.players)]
    current = tricks.pop() if len(plays) % rules.players else ()
    for number, trick in enumerate(tricks, 1):
        led = trick[0][1] // 13
        winner = max((card, seat) for seat, card in trick if card // 13 == led)[1]
        yield f"Trick {number}: {_plays(trick)}. Seat {winner} took it."
    if view.turn is None:
        return
    if tricks:
        yield f"Points taken in this hand: {_by_seat(view, view.hand_points)}."
    for seat, voids in enumerate(board_of(view, "voids")):
        if voids and seat != view.seat:
            suits = (f"{name}s" for suit, name in enumerate(SUIT_NAMES) if voids >> suit & 1)
            yield f"Seat {seat} has no {' or '.join(suits)}."
    if rules.must_break_hearts:
        yield f"Hearts are {'broken' if view.hearts_broken else 'not broken'}."
    so_far = _plays(current) or ("you lead" if view.legal else f"seat {view.turn} leads")
    yield f"Trick {len(tricks) + 1} of {rules.hand_size}, now: {so_far}."


def _request(view: Snapshot) -> Iterator[str]:
    if view.turn is None:
        yield from _last_hand(view)
        ending = "was cut off" if board_of(view, "truncated") else "is over"
        yield f"The game {ending}. Final scores: {_by_seat(view, view.scores)}."
        return
    yield f"Your hand: {card_names(view.hand) or 'empty'}"
    if not view.legal:
        yield f"It is the turn of seat {view.turn}."
        return
    wanted = cards_wanted(view)
    yield (
        f"Choose {counted(wanted, 'more card' if view.passing and view.passed else 'card')} to "
        f"{'pass' if view.passing else 'play'}, and end your reply with "
        f"{'it' if wanted == 1 else 'them'}."
    )
    yield legal_line(view)


def _plays(plays: Sequence[tuple[int, int]]) -> str:
    return ", ".join(f"seat {seat} {card_name(card)}" for seat, card in plays)


def _side(view: Snapshot, side: int) -> str:
    return f"seats {side} and {side + view.rules.sides}" if view.rules.teams else f"seat {side}"


def _by_seat(view: Snapshot, points: Sequence[int]) -> str:
    return ", ".join(f"{points[side]} for {_side(view, side)}" for side in range(view.rules.sides))
