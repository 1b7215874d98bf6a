"""What there is to show of a table, whether as text or as a picture."""

from dataclasses import dataclass

from ...view import SeatView, board_of

Plays = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Seat:
    name: str
    held: int  # How many cards.
    cards: tuple[int, ...] | None  # None where they are face down.
    hand_points: int
    score: int


@dataclass(frozen=True)
class Scene:
    view: SeatView  # Of the seat at the near edge.
    seats: tuple[Seat, ...]
    title: str
    status: str
    last_trick: Plays

    @classmethod
    def of(cls, view: SeatView, *also_open: SeatView) -> "Scene":
        rules = view.rules
        hands = {shown.seat: shown.hand for shown in (view, *also_open)}
        seats = tuple(
            Seat(
                seat_name(seat),
                _held(view, seat),
                hands.get(seat),
                view.hand_points[seat],
                view.scores[seat],
            )
            for seat in range(rules.players)
        )
        length = f" of {rules.rounds}" if rules.rounds else f", playing to {rules.target}"
        title = rules.variant.title()
        if not board_of(view, "one_hand"):
            title += f", hand {view.hand_number + 1}"
            title += ", playing off a tie" if board_of(view, "playing_off") else length
        finished = view.plays[: len(view.plays) - len(view.trick)]
        return cls(view, seats, title, _status(view), finished[-rules.players :])

    @property
    def last_winner(self) -> int:
        """The seat that took `last_trick`."""
        led = self.last_trick[0][1] // 13
        return max((card, seat) for seat, card in self.last_trick if card // 13 == led)[1]


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def _held(view: SeatView, seat: int) -> int:
    rules = view.rules
    if view.passing:  # Seats pass one after another, from seat 0.
        passed = board_of(view, "cards_passed") - seat * rules.pass_count
        return rules.hand_size - min(max(passed, 0), rules.pass_count)
    return rules.hand_size - sum(player == seat for player, _ in view.plays)


def _status(view: SeatView) -> str:
    if view.turn is None:
        lowest = [seat for seat, score in enumerate(view.scores) if score == min(view.scores)]
        if board_of(view, "truncated"):
            return "The match is cut off"
        return "Won by " + ", ".join(map(seat_name, lowest))
    mover = seat_name(view.turn)
    if view.passing:
        receiver = seat_name((view.turn + view.pass_offset) % view.rules.players)
        return f"{mover} to pass to {receiver}"
    broken = "; hearts are broken" if view.hearts_broken and view.rules.must_break_hearts else ""
    return f"{mover} to {'play' if view.trick else 'lead'}{broken}"
