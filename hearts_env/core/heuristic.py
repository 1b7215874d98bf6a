"""`heuristic-v0`: a club player's rules of thumb, as a score for each legal card.

Its play is frozen, since papers cite it: put any improvement in a new version.
"""

from ..cards import HEARTS, QUEEN_OF_SPADES, SPADES
from .bits import QUEEN, above, below, count, lowest, seat_after, side_of, suit_cards, worth
from .jit import kernel
from .knowledge import cards_out, moon_side
from .layout import PASSING, Row
from .scoring import taken_by_side


@kernel
def heuristic_card(view: Row) -> int:
    board, cards = view.board, view.legal
    if count(cards) == 1:
        return lowest(cards)
    shooter = _moon_threat(view)
    choice, best = 0, -1e9
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if board.phase == PASSING:
            score = _danger(view, card) - _pass_reluctance(view, card)
        elif board.trick_size == 0:
            score = _lead_score(view, card, shooter)
        elif card // 13 == board.best_card // 13:
            score = _follow_score(view, card, shooter)
        else:
            score = _discard_score(view, card, shooter)
        if score > best:
            choice, best = card, score
    return choice


@kernel
def _moon_threat(view: Row) -> int:
    """The other side that looks like shooting the moon, or -1."""
    rules, board = view.rules, view.board
    side = moon_side(rules, board)
    if side < 0 or side == side_of(rules, view.seat):
        return -1
    taken = taken_by_side(rules, board, side) & rules.penalty_cards
    return side if count(taken) >= 4 else -1


@kernel
def _cost(view: Row, points: int) -> float:
    """Points on the scale of the standard game, where a moon is 26."""
    return 26 * points / view.rules.penalty_total


@kernel
def _height(view: Row, card: int) -> float:
    """From 0 for a card that beats nothing still out, to 1 for one that beats it all."""
    rivals = cards_out(view) & suit_cards(card // 13)
    return count(rivals & below(card)) / count(rivals) if rivals else 1.0


@kernel
def _queen_is_out(view: Row) -> bool:
    return cards_out(view) & view.rules.penalty_cards & QUEEN != 0


@kernel
def _queen_would_fall_under(view: Row, card: int) -> bool:
    return card > QUEEN_OF_SPADES and _queen_is_out(view)


@kernel
def _danger(view: Row, card: int) -> float:
    """How much the seat would like to be rid of a card."""
    rules, suit = view.rules, card // 13
    cost = _cost(view, rules.points[card])
    if cost < 0:
        return 3 * cost
    mine, guards = count(view.hand & suit_cards(suit)), count(view.hand & below(card))
    danger = 10 * _height(view, card) - 1.2 * guards + 4 / mine + 2.5 * min(cost, 1.0)
    if cost > 4:
        danger += 3 * cost
    if _queen_would_fall_under(view, card):
        danger += 16 - 3 * guards
    if suit == SPADES and card < QUEEN_OF_SPADES and rules.penalty_cards & QUEEN:
        if _queen_is_out(view) or view.hand & QUEEN:
            danger -= 9  # Low spades guard against the queen.
    if cards_out(view) & rules.bonus_cards & below(card):
        danger -= 8  # It may catch a bonus card.
    return danger


@kernel
def _pass_reluctance(view: Row, card: int) -> float:
    if card >= QUEEN_OF_SPADES and count(view.hand & below(QUEEN_OF_SPADES)) >= 5:
        return 50.0  # Well guarded, the queen is safer at home.
    return 0.0


@kernel
def _voids_behind(view: Row, suit: int) -> int:
    """How many of the seats still to play are known to lack the suit."""
    rules, board = view.rules, view.board
    voids = 0
    for offset in range(1, rules.players - board.trick_size):
        voids += board.voids[seat_after(rules, view.seat, offset)] >> suit & 1
    return voids


@kernel
def _risk_behind(view: Row, card: int) -> float:
    """A guess at the points that the seats still to play would add, if the card won."""
    rules, board, suit = view.rules, view.board, card // 13
    behind = rules.players - 1 - board.trick_size
    if behind == 0 or (board.play_count < rules.players and rules.first_trick_safe):
        return 0.0
    out = cards_out(view)
    void_chance = (1 - 1 / (rules.players - 1)) ** count(out & suit_cards(suit))
    discards = max(float(_voids_behind(view, suit)), behind * void_chance)
    risk = discards * (6.0 if _queen_is_out(view) and suit != SPADES else 1.0)
    if suit == HEARTS:
        risk += behind
    if _queen_would_fall_under(view, card):
        risk += 13 * behind / (rules.players - 1)
    return risk if out & rules.penalty_cards else 0.0


@kernel
def _win_chance(view: Row, card: int) -> float:
    """Opponents duck when they can, so only a low card is likely to be overtaken."""
    out = cards_out(view)
    behind = view.rules.players - 1 - view.board.trick_size
    if behind == 0 or not out & above(card):
        return 1.0
    followers = max(behind - _voids_behind(view, card // 13), 0)
    can_duck = min(count(out & below(card)) / (1.6 * (view.rules.players - 1)), 0.95)
    return can_duck**followers


@kernel
def _lead_score(view: Row, card: int, shooter: int) -> float:
    rules, suit = view.rules, card // 13
    cost, wins = _cost(view, rules.points[card]), _win_chance(view, card)
    if shooter >= 0 and 0 < cost < 4 and wins == 1:
        return 50.0
    score = -wins * (1 + cost + _risk_behind(view, card))
    if cost < 0 and wins < 1:
        score += cost
    score += 0.1 * _danger(view, card) * (cost < 4)
    if suit == SPADES and card < QUEEN_OF_SPADES:
        if _queen_is_out(view) and not view.hand & above(QUEEN_OF_SPADES):
            score += 3  # Smoke the queen out.
        elif view.hand & (QUEEN | above(QUEEN_OF_SPADES) * _queen_is_out(view)):
            score -= 3
    if shooter >= 0:
        score -= 3 * _height(view, card)  # Keep the stoppers.
    return score


@kernel
def _follow_score(view: Row, card: int, shooter: int) -> float:
    rules, board = view.rules, view.board
    cost, at_stake = _cost(view, rules.points[card]), _cost(view, board.trick_points)
    winning_side = side_of(rules, board.best_seat)
    ours = winning_side == side_of(rules, view.seat)
    relief = 0.1 * _danger(view, card) * (abs(cost) < 4) + 0.01 * (card % 13)
    if card < board.best_card:
        if shooter >= 0 and winning_side == shooter:
            return -_height(view, card) - 0.1 * cost
        return relief + (-cost - at_stake if ours else cost * (abs(cost) > 4))

    wins = _win_chance(view, card)
    loss = at_stake + cost + _risk_behind(view, card)
    if shooter >= 0 and (board.trick | 1 << card) & rules.penalty_cards:
        if winning_side == shooter or board.trick_size < rules.players - 1:
            loss -= 9  # Worth it, to stop the moon.
    if rules.no_trick_bonus < 0 and not taken_by_side(rules, board, side_of(rules, view.seat)):
        loss -= _cost(view, rules.no_trick_bonus) * board.play_count / 52
    if cost < 0 and wins < 1:
        return cost
    return relief - wins * (loss + 0.1)


@kernel
def _discard_score(view: Row, card: int, shooter: int) -> float:
    rules, board = view.rules, view.board
    cost = _cost(view, worth(rules, 1 << card))
    winning_side = side_of(rules, board.best_seat)
    if shooter >= 0:
        if winning_side != shooter and cost > 0:
            return 40 + cost
        if cost < 4:
            return -10 * _height(view, card) - 5 * abs(cost)
    if winning_side == side_of(rules, view.seat):
        return _danger(view, card) - 6 * cost
    return _danger(view, card)
