"""What one seat may know: `SeatView` for one decision, `Views` for many at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cards import card_names, from_set
from .core.layout import PASSING, PLAYING, VIEW, Floats, Ints, Rows
from .core.observation import OBSERVATION_SIZE, write_observations
from .core.stepping import write_masks
from .rules import Rules


def _are_view_rows(rows: object) -> bool:
    """Kernels check no bounds, so they may see only rows of the engine's own type."""
    return type(rows) is np.ndarray and rows.ndim == 1 and rows.dtype == VIEW


class SeatView:
    """An immutable snapshot of all that one seat knows. Get one from `Game.view`.

    Seats are absolute, and tuples of cards are sorted.
    """

    __slots__ = ("_bytes", "_rows", "_rules")
    _bytes: bytes
    _rows: Rows
    _rules: Rules

    def __init__(self, rules: Rules, row: Rows) -> None:
        if not (isinstance(rules, Rules) and _are_view_rows(row) and len(row) == 1):
            raise TypeError("a SeatView cannot be made by hand: get one from Game.view")
        # Bytes cannot be written to, and keep no link to the array that they came from.
        data = row.tobytes()
        object.__setattr__(self, "_bytes", data)
        object.__setattr__(self, "_rows", np.frombuffer(data, VIEW))
        object.__setattr__(self, "_rules", rules)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a SeatView cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a SeatView cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return SeatView, (self._rules, self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SeatView) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __repr__(self) -> str:
        trick = card_names(card for _, card in self.trick)
        return f"<SeatView seat={self.seat} hand=[{card_names(self.hand)}] trick=[{trick}]>"

    def _board(self, name: str) -> Any:
        return self._rows["board"][name][0].tolist()

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        return int(self._rows["seat"][0])

    @property
    def turn(self) -> int | None:
        """The seat to act, or None when the game is over."""
        return self._board("turn") if self._board("phase") <= PLAYING else None

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's total through the last finished hand."""
        return tuple(self._board("scores")[: self._rules.players])

    @property
    def hand_points(self) -> tuple[int, ...]:
        """The points of the cards that each seat, or its team, has taken in this hand."""
        return tuple(self._board("hand_points")[: self._rules.players])

    @property
    def hand_number(self) -> int:
        return self._board("hand_number")

    @property
    def passing(self) -> bool:
        return self._board("phase") == PASSING

    @property
    def pass_offset(self) -> int:
        """Cards go to seat + offset; 0 is a hand with no pass."""
        return self._board("pass_offset")

    @property
    def hearts_broken(self) -> bool:
        return self._board("hearts_broken")

    @property
    def hand(self) -> tuple[int, ...]:
        return from_set(self._rows["hand"][0])

    @property
    def legal(self) -> tuple[int, ...]:
        """The cards that may be chosen now; empty unless it is this seat's turn."""
        return from_set(self._rows["legal"][0])

    @property
    def dealt(self) -> tuple[int, ...]:
        """The hand before the pass."""
        return from_set(self._rows["dealt"][0])

    @property
    def passed(self) -> tuple[int, ...]:
        return from_set(self._rows["passed"][0])

    @property
    def received(self) -> tuple[int, ...]:
        """Empty until all seats have passed."""
        return from_set(self._rows["received"][0])

    @property
    def plays(self) -> tuple[tuple[int, int], ...]:
        """This hand's `(seat, card)` pairs, in order."""
        pairs = zip(self._board("play_seats"), self._board("play_cards"), strict=True)
        return tuple(pairs)[: self._board("play_count")]

    @property
    def trick(self) -> tuple[tuple[int, int], ...]:
        """The `(seat, card)` pairs of the trick being played."""
        return self.plays[self._board("play_count") - self._board("trick_size") :]


class Views:
    """Many seats' views, as a batched agent gets them. Indexing gives a `SeatView`."""

    def __init__(self, rows: Rows, games: Sequence[Rules], game_index: Ints) -> None:
        if not (_are_view_rows(rows) and len(game_index) == len(rows)):
            raise TypeError("Views cannot be made by hand: use Batch.views or Views.of")
        self._rows, self._games, self._game_index = rows, games, game_index

    @classmethod
    def of(cls, *views: SeatView) -> "Views":
        if not views or not all(isinstance(view, SeatView) for view in views):
            raise TypeError("expected one or more SeatView objects, as Game.view gives")
        rows = np.frombuffer(bytearray().join(view._bytes for view in views), VIEW)
        return cls(rows, [view.rules for view in views], np.arange(len(views)))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> SeatView:
        index = range(len(self))[index]
        return SeatView(self._games[self._game_index[index]], self._rows[index : index + 1])

    def __iter__(self) -> Iterator[SeatView]:
        return (self[index] for index in range(len(self)))

    def observations(self) -> Floats:
        """float32, one `v0` observation a row."""
        out = np.empty((len(self), OBSERVATION_SIZE), np.float32)
        write_observations(self._rows, out)
        return out

    def masks(self) -> NDArray[np.int8]:
        """int8, 52 a row: 1 for each legal card."""
        return masks_of(np.ascontiguousarray(self._rows["legal"]))


def masks_of(card_sets: Ints) -> NDArray[np.int8]:
    masks = np.empty((len(card_sets), 52), np.int8)
    write_masks(card_sets, masks)
    return masks


def encode(view: SeatView) -> Floats:
    """The `v0` observation of a view, as the environments give it."""
    return Views.of(view).observations()[0]
