"""Playing a `Record` through the rules again."""

from collections.abc import Iterator
from dataclasses import replace

from ..cards import card_names
from ..checks import whole_number
from ..core.layout import Ints
from ..errors import InputError
from ..game import ONLY_TABLE, Game
from ..history import HandRecord, Record
from ..rules import MAX_MATCH_HANDS, Rules
from ..start import Dealer, Start, checked_deal, checked_scores

# A record holds its own deals. These keys deal only the hand after its last, if there is one.
_SEED = 0


def replay(record: Record) -> Iterator[Game]:
    """The position before every move, then the final one, each as a `Game` of its own."""
    return (game.copy() for game in _positions(record))


def checked_record(record: Record) -> Record:
    """The record with every result filled in, or InputError if it breaks a rule."""
    *_, game = _positions(record)
    played = game.record(record.names)
    return replace(played, hands=played.hands[: len(record.hands)])


def _positions(record: Record) -> Iterator[Game]:
    """One `Game`, yielded again as it moves through the record."""
    rules = record.rules
    if not record.hands:
        raise InputError("a game needs at least one hand")
    game = Game(rules, _SEED, episode=record.episode)
    keys = Dealer(_SEED).keys(ONLY_TABLE, ONLY_TABLE)
    first_number, scores, playing_off = _checked_start(record)
    game._board["playing_off"] = playing_off
    first_position = _first_cycle_position(record)
    for index, hand in enumerate(record.hands):
        try:
            if game.over:
                raise InputError("the game is already over")
            if len(game.history) < index:
                raise InputError("the hand before it is unfinished")
            position = (first_position + index) % len(rules.pass_cycle)
            _check_pass(rules, hand, due=rules.pass_cycle[position])
            deal = checked_deal(rules, [card_names(cards) for cards in hand.deal])
            scores = game.scores if index else scores
            _deal(game, Start(deal, scores, first_number + index, position), keys)
            finished = None
            for number, card in enumerate(hand.moves, 1):
                if finished:
                    raise InputError("there are more plays than cards")
                yield game
                finished = _play(game, card, number - sum(map(len, hand.passes)))
            _check_result(hand, finished)
        except InputError as error:
            raise InputError(f"hand {index + 1}: {error}") from None
    yield game


def _deal(game: Game, start: Start, keys: tuple[Ints, Ints]) -> None:
    """Begin a hand with the given cards, keeping what the board remembers of the match."""
    board, before = game._board, game._board.copy()
    start.apply(game._tables, ONLY_TABLE, keys, before["one_hand"].item())
    for name in ("last_points", "shooter", "playing_off"):
        board[name] = before[name]


def _checked_start(record: Record) -> tuple[int, tuple[int, ...], bool]:
    """Unlike `reset`, a record may begin in a play-off, past the target or the last round."""
    rules = record.rules
    number = whole_number("hand_number", record.start_hand_number, 0, MAX_MATCH_HANDS - 1)
    scores = checked_scores(rules, record.start_scores or (0,) * rules.players)
    reached_end = max(scores) >= rules.target if rules.target else number >= (rules.rounds or 0)
    tied = scores[: rules.sides].count(min(scores)) > 1
    if reached_end and not (rules.play_off_ties and tied):
        raise InputError(f"the match is over at its start, hand {number} with {list(scores)}")
    return number, scores, reached_end


def _first_cycle_position(record: Record) -> int:
    """A cycle may repeat an offset, so take the place from which it fits the hands for longest."""
    cycle, offsets = record.rules.pass_cycle, [hand.pass_offset for hand in record.hands]
    if offsets[0] not in cycle:
        raise InputError(
            f"hand 1: pass_offset {offsets[0]} is not in the pass cycle, {list(cycle)}"
        )
    usual = record.start_hand_number % len(cycle)
    return max(
        range(len(cycle)),
        key=lambda first: (
            [cycle[(first + n) % len(cycle)] == offset for n, offset in enumerate(offsets)],
            first == usual,
        ),
    )


def _check_pass(rules: Rules, hand: HandRecord, due: int) -> None:
    if hand.pass_offset != due:
        raise InputError(f"pass_offset is {hand.pass_offset}, but the pass cycle has reached {due}")
    if len(hand.passes) != rules.players:
        raise InputError(f"passes needs one entry for each of the {rules.players} seats")
    count = rules.pass_count if due else 0
    for seat, cards in enumerate(hand.passes):
        # Only the seat that an unfinished game stopped at, and those after it, may be short.
        goes_on = hand.plays or any(hand.passes[seat + 1 :])
        if len(cards) > count or (len(cards) < count and goes_on):
            raise InputError(f"seat {seat} must pass {count} cards, not {len(cards)}")


def _play(game: Game, card: int, play_number: int) -> HandRecord | None:
    try:
        return game.play(card)
    except InputError as error:
        where = f"play {play_number}" if play_number > 0 else "the pass"
        raise InputError(f"{where}: {error}") from None


def _check_result(stated: HandRecord, finished: HandRecord | None) -> None:
    if finished is None:
        if stated.points is not None or stated.shooters:
            raise InputError(f"it has a result, but stops after {len(stated.plays)} plays")
    elif stated.points is not None and tuple(stated.points) != finished.points:
        raise InputError(
            f"its points are given as {list(stated.points)}, "
            f"but the plays score {list(finished.points or ())}"
        )
    elif stated.shooters and tuple(stated.shooters) != finished.shooters:
        raise InputError(
            f"its shooters are given as {list(stated.shooters)}, "
            f"but the plays give {list(finished.shooters)}"
        )
