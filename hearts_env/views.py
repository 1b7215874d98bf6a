"""Many seats' views at once, and their encodings."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .core.layout import VIEW, Floats, Ints, Rows
from .core.stepping import write_masks
from .encoding.observation import OBSERVATION_SIZE, write_observations
from .rules import Rules
from .view import SeatView, are_view_rows, row_of


class Views:
    """Many seats' views, as a batched agent gets them. Indexing gives a `SeatView`."""

    def __init__(self, rows: Rows, games: Sequence[Rules], game_index: Ints) -> None:
        if not (are_view_rows(rows) and len(game_index) == len(rows)):
            raise TypeError("Views cannot be made by hand: use Batch.views or Views.of")
        self._rows, self._games, self._game_index = rows, games, game_index

    @classmethod
    def of(cls, *views: SeatView) -> "Views":
        if not views or not all(isinstance(view, SeatView) for view in views):
            raise TypeError("expected one or more SeatView objects, as Game.view gives")
        rows = np.frombuffer(bytearray().join(row_of(view).tobytes() for view in views), VIEW)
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


def rows_of(views: Views) -> Rows:
    """The rows that kernels take. Internal."""
    return views._rows
