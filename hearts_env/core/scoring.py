"""What a finished hand scores, when a match ends, and the rewards for both."""

from ..rules.options import MAX_MATCH_HANDS
from .bits import side_of, worth
from .jit import kernel
from .layout import GAME_OVER, HAND_OVER, MOON_ADD, MOON_OFF, NEEDS_DEALT, Row

REWARDS = ("relative", "points", "win")
RELATIVE, POINTS, WIN = range(3)


@kernel
def taken_by_side(rules: Row, board: Row, side: int) -> int:
    return board.taken[side] | board.taken[side + rules.sides] if rules.teams else board.taken[side]


@kernel
def score_hand(rules: Row, board: Row) -> None:
    """Set `last_points` and `shooter` from the cards taken."""
    needed = rules.penalty_cards
    if rules.moon_needs == NEEDS_DEALT:
        needed &= board.played
    board.shooter = -1
    if needed and rules.moon != MOON_OFF:
        for side in range(rules.sides):
            if not needed & ~taken_by_side(rules, board, side):
                board.shooter = side

    for seat in range(rules.players):
        side, points = side_of(rules, seat), board.hand_points[seat]
        if board.shooter >= 0:
            moon = worth(rules, needed)
            if side == board.shooter:
                points -= moon if rules.moon == MOON_ADD else 2 * moon
            elif rules.moon == MOON_ADD:
                points += moon
        elif not taken_by_side(rules, board, side):
            points += rules.no_trick_bonus
        board.last_points[seat] = points


@kernel
def add_to_match(rules: Row, board: Row) -> None:
    """Add `last_points` to the scores, and decide whether another hand follows."""
    hands = board.hand_number + 1
    long_enough = board.playing_off or 0 < rules.rounds <= hands
    for seat in range(rules.players):
        board.scores[seat] += board.last_points[seat]
        long_enough |= 0 < rules.target <= board.scores[seat]
    over = board.one_hand or long_enough
    if over and rules.play_off_ties and not board.one_hand:
        board.playing_off = _lowest_seats(rules, board)[1] * rules.sides > rules.players
        over = not board.playing_off
    board.truncated = not over and hands >= MAX_MATCH_HANDS
    board.phase = GAME_OVER if over or board.truncated else HAND_OVER


@kernel
def _lowest_seats(rules: Row, board: Row) -> tuple[int, int]:
    """The lowest total, and how many seats have it."""
    best, seats = board.scores[0], 0
    for seat in range(rules.players):
        if board.scores[seat] < best:
            best, seats = board.scores[seat], 0
        seats += board.scores[seat] == best
    return best, seats


@kernel
def win_share(rules: Row, board: Row, seat: int) -> float:
    """The seat's part of one win, if the match ended now."""
    best, winners = _lowest_seats(rules, board)
    return 1 / winners if board.scores[seat] == best else 0.0


@kernel
def relative_reward(rules: Row, points: Row, seat: int) -> float:
    """The other sides' mean points minus the seat's, over the deck's penalty total."""
    total = 0
    for side in range(rules.sides):
        total += points[side]
    return ((total - points[seat]) / (rules.sides - 1) - points[seat]) / rules.penalty_total


@kernel
def reward(rules: Row, board: Row, seat: int, kind: int) -> float:
    """The seat's reward for the hand that has just ended."""
    if kind == RELATIVE:
        return relative_reward(rules, board.last_points, seat)
    if kind == POINTS:
        return -board.last_points[seat]
    return win_share(rules, board, seat) - 1 / rules.players if board.phase == GAME_OVER else 0.0
