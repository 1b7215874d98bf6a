"""Starting a game, a hand and the play of a hand."""

from .bits import ALL_CLUBS, lowest
from .chance import draw, draw_below
from .jit import kernel
from .layout import PASSING, PLAYING, Row

DEFAULT_POSITION = -1


@kernel
def start_game(table: Row, one_hand: bool, hand_number: int, cycle_position: int) -> None:
    """Deal the first hand of a table whose keys and scores are set."""
    board, cycle_length = table.board, table.rules.cycle_length
    if cycle_position == DEFAULT_POSITION:
        cycle_position = hand_number % cycle_length
        if one_hand:
            cycle_position = draw_below(table.deal_key, -1, cycle_length)
    board.one_hand, board.playing_off, board.truncated = one_hand, False, False
    board.hand_number, board.cycle_position, board.shooter = hand_number, cycle_position, -1
    for seat in range(len(board.last_points)):
        board.last_points[seat] = 0
    _shuffle(table)
    start_hand(table)


@kernel
def start_next_hand(table: Row) -> None:
    board = table.board
    board.hand_number += 1
    board.cycle_position = (board.cycle_position + 1) % table.rules.cycle_length
    _shuffle(table)
    start_hand(table)


@kernel
def _shuffle(table: Row) -> None:
    rules = table.rules
    key = draw(table.deal_key, table.board.hand_number)
    deck = table.board.play_cards  # Borrowed to save an allocation; `start_hand` wipes it.
    left, cards = 0, rules.deck
    while cards:
        deck[left] = lowest(cards)
        cards &= cards - 1
        left += 1
    for seat in range(rules.players):
        hand = 0
        for _ in range(rules.hand_size):
            position = draw_below(key, left, left)
            left -= 1
            hand |= 1 << deck[position]
            deck[position] = deck[left]
        table.dealt[seat] = hand


@kernel
def start_hand(table: Row) -> None:
    """Clear the board and hand out `table.dealt`."""
    rules, board = table.rules, table.board
    for seat in range(rules.players):
        table.hands[seat], table.passed[seat] = table.dealt[seat], 0
        board.taken[seat] = board.hand_points[seat] = board.voids[seat] = 0
    for position in range(52):
        board.play_cards[position] = board.play_seats[position] = 0
    board.played = board.play_count = board.cards_passed = board.turn = 0
    board.hearts_broken = False
    clear_trick(board)
    board.pass_offset = rules.pass_cycle[board.cycle_position]
    board.phase = PASSING
    if board.pass_offset == 0:
        start_play(table)


@kernel
def clear_trick(board: Row) -> None:
    board.trick = board.trick_size = board.trick_points = board.best_card = board.best_seat = 0


@kernel
def start_play(table: Row) -> None:
    """Give the lead to the holder of the lowest club in anyone's hand."""
    lowest_club = 64
    for seat in range(table.rules.players):
        club = lowest(table.hands[seat] & ALL_CLUBS)
        if club < lowest_club:
            lowest_club, table.board.turn = club, seat
    table.board.phase = PLAYING
