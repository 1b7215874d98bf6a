"""`SeatView`: all that an agent is given."""

from collections.abc import Sequence
from typing import Any

from .position import SEAT_NAMES, snapshot_from
from .prompt import text_of
from .snapshot import Snapshot, board_of, row_of

__all__ = ["SeatView", "board_of", "row_of", "view_from"]


class SeatView(Snapshot):
    """An immutable snapshot of all that one seat knows. Get one from `Game.view` or `from_dict`."""

    __slots__ = ()

    def to_text(self, version: int = 1) -> str:
        """All that the seat knows, with the rules, as a prompt for a language model."""
        return text_of(self, version)

    @staticmethod
    def from_dict(data: dict[str, Any]) -> "SeatView":
        """The view that `to_dict` describes, or `InputError` if the position is impossible.

        It needs only what the seat has seen, and works out the rest.

        >>> view = SeatView.from_dict({
        ...     "format": "hearts-env-view", "version": 1, "rules": {}, "pass_offset": 0,
        ...     "dealt": "3C 9C 2D 3D 4D 5D 6D 2H 3H 4H 2S 3S QS", "plays": "2C KC",
        ... })
        >>> view.legal, view.plays[0]
        ((1, 7), (2, 0))
        """
        return view_from(data)


def view_from(data: Any, seat_names: Sequence[str] = SEAT_NAMES) -> SeatView:
    """`SeatView.from_dict`, with other names for the seats in its messages."""
    snapshot = snapshot_from(data, seat_names)
    return SeatView(snapshot.rules, row_of(snapshot))
