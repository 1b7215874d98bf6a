"""Which cards may be chosen, and what choosing one does."""

from ..cards import HEARTS, QUEEN_OF_SPADES
from .bits import ALL_CLUBS, ALL_HEARTS, QUEEN, seat_after, suit_cards, suit_of
from .dealing import clear_trick, start_play
from .jit import kernel
from .layout import ANY_CLUB, LOWEST_CLUB, PASSING, PLAYING, Row
from .scoring import add_to_match, score_hand


@kernel
def _prefer(cards: int, wanted: int) -> int:
    return cards & wanted if cards & wanted else cards


@kernel
def legal_cards(rules: Row, board: Row, hand: int) -> int:
    """What the seat to act could choose if it held `hand`."""
    if board.phase != PLAYING:
        return hand if board.phase == PASSING else 0
    cards = hand
    if board.trick_size:
        cards = _prefer(hand, suit_cards(suit_of(board.best_card)))
    elif rules.must_break_hearts and not board.hearts_broken:
        if not (rules.lead_hearts_over_queen and hand & ~ALL_HEARTS == QUEEN):
            cards = _prefer(hand, ~ALL_HEARTS)
    if board.play_count >= rules.players:
        return cards

    lowest_club = 0
    if board.play_count == 0:
        clubs = hand & ALL_CLUBS
        lowest_club = clubs & -clubs
        if rules.opening_lead == LOWEST_CLUB:
            return lowest_club
        if rules.opening_lead == ANY_CLUB:
            cards = clubs
    if rules.first_trick_safe:
        cards = _prefer(cards, ~rules.penalty_cards)
    return cards | lowest_club


@kernel
def legal_now(table: Row) -> int:
    return legal_cards(table.rules, table.board, table.hands[table.board.turn])


@kernel
def make_move(table: Row, card: int) -> None:
    """Pass or play a legal card. The hand's last card scores it, but deals no new hand."""
    rules, board = table.rules, table.board
    table.hands[board.turn] ^= 1 << card
    if board.phase == PASSING:
        _pass_card(table, card)
        return
    show_play(rules, board, card)
    if board.play_count == rules.players * rules.hand_size:
        score_hand(rules, board)
        add_to_match(rules, board)


@kernel
def _pass_card(table: Row, card: int) -> None:
    rules, board = table.rules, table.board
    table.passed[board.turn] |= 1 << card
    board.cards_passed += 1
    if board.cards_passed == (board.turn + 1) * rules.pass_count:
        board.turn += 1
    if board.turn == rules.players:
        for seat in range(rules.players):
            table.hands[seat_after(rules, seat, board.pass_offset)] |= table.passed[seat]
        start_play(table)


@kernel
def show_play(rules: Row, board: Row, card: int) -> None:
    """The public side of playing a card."""
    seat, suit = board.turn, suit_of(card)
    board.play_cards[board.play_count], board.play_seats[board.play_count] = card, seat
    board.play_count += 1
    board.played |= 1 << card
    board.trick |= 1 << card
    board.trick_points += rules.points[card]
    # Arithmetic in place of branches on the card, which the processor cannot predict.
    board.hearts_broken |= (suit == HEARTS) | rules.queen_breaks_hearts & (card == QUEEN_OF_SPADES)
    leads, led_suit = board.trick_size == 0, suit_of(board.best_card)
    on_top = leads | (suit == led_suit) & (card > board.best_card)
    board.best_card += on_top * (card - board.best_card)
    board.best_seat += on_top * (seat - board.best_seat)
    board.voids[seat] |= ((suit != led_suit) & ~leads) << led_suit
    board.trick_size += 1
    board.turn = seat_after(rules, seat, 1)
    if board.trick_size == rules.players:
        winner = board.turn = board.best_seat
        board.taken[winner] |= board.trick
        board.hand_points[winner] += board.trick_points
        if rules.teams:
            board.hand_points[seat_after(rules, winner, rules.sides)] += board.trick_points
        clear_trick(board)
