"""A game's deals and moves, as plain immutable values."""

from dataclasses import dataclass

from ..cards import from_set
from ..core.layout import HAND_OVER, Row
from ..rules.options import Rules


@dataclass(frozen=True)
class HandRecord:
    """One hand. `deal`, `passes` and `points` have an entry for each seat."""

    deal: tuple[tuple[int, ...], ...]  # Before the pass.
    pass_offset: int
    passes: tuple[tuple[int, ...], ...]
    plays: tuple[int, ...]
    points: tuple[int, ...] | None  # What it added to the scores; None while unfinished.
    shooters: tuple[int, ...] = ()  # The seats of the side that shot the moon.

    @property
    def moves(self) -> tuple[int, ...]:
        """Every action in the order taken, but for each seat's passes, which are sorted."""
        return (*(card for cards in self.passes for card in cards), *self.plays)

    def __deepcopy__(self, memo: object) -> "HandRecord":
        return self


@dataclass(frozen=True)
class Record:
    """A game, finished or not. It shows every hand, so it is never for an agent's eyes."""

    rules: Rules
    hands: tuple[HandRecord, ...]
    episode: str = "match"
    start_scores: tuple[int, ...] = ()  # Empty for all zeros.
    start_hand_number: int = 0
    names: tuple[str, ...] = ()  # Who sat where, if known.


def hand_record(rules: Rules, table: Row) -> HandRecord:
    board, seats = table["board"], range(rules.players)
    finished, shooter = board["phase"] >= HAND_OVER, int(board["shooter"])
    return HandRecord(
        deal=tuple(map(from_set, table["dealt"][: rules.players].tolist())),
        pass_offset=int(board["pass_offset"]),
        passes=tuple(map(from_set, table["passed"][: rules.players].tolist())),
        plays=tuple(board["play_cards"][: board["play_count"]].tolist()),
        points=tuple(board["last_points"][: rules.players].tolist()) if finished else None,
        shooters=tuple(seat for seat in seats if finished and seat % rules.sides == shooter),
    )
