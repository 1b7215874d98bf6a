"""`Batch`: thousands of multi-agent tables stepped at once, for writing your own self-play."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .checks import one_of, whole_number
from .core.layout import Floats, Ints
from .core.stepping import legal_sets
from .errors import IllegalMoveError, InputError, brief, suggest
from .explain import why_illegal
from .game import reward_kind
from .history import Record
from .rules import Rules, as_rules
from .start import EPISODES, START_OPTIONS, Dealer, Start
from .tables import MAX_TABLES, Tables
from .views import Views, masks_of


class Batch:
    """Tables that each wait for one seat's card. They are dealt and ready when made.

    `rules` may be a list, which the tables take in turn. Arrays with a column for each seat are
    as wide as the largest table, and hold 0 for seats that a table lacks.

    >>> batch = Batch("hearts", tables=100, seed=0, episode="hand")
    >>> while not batch.done.all():
    ...     rewards = batch.step(batch.masks().argmax(axis=1))
    >>> batch.scores.shape
    (100, 4)
    """

    def __init__(
        self,
        rules: Rules | str | Sequence[Rules | str] = "hearts",
        tables: int = 1,
        seed: int | None = None,
        *,
        episode: str = "match",
        reward: str = "relative",
        purpose: str = "training",
        keep_records: bool = False,
    ) -> None:
        listed = rules if isinstance(rules, list | tuple) and rules else [rules]
        games = [as_rules(game) for game in listed]  # type: ignore[arg-type]
        count = whole_number("tables", tables, 1, MAX_TABLES)
        one_hand = one_of("episode", episode, EPISODES) == "hand"
        self._tables = Tables(
            games, np.arange(count) % len(games), one_hand, reward_kind(reward), keep_records
        )
        self._seats = max(game.players for game in games)
        self._purpose, self._dealer = purpose, Dealer(seed, purpose)
        self._episodes = np.zeros(count, np.int64)
        self.reset()

    def __len__(self) -> int:
        return len(self._tables)

    def reset(
        self,
        tables: ArrayLike | None = None,
        *,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Start the next episode on all tables, or on those given by a boolean mask or by number.

        A `seed` begins the deals anew, and needs all tables. `options` set up the first hand.
        """
        which = self._tables.everyone if tables is None else self._selected(tables)
        start = self._start(options or {})
        if seed is not None:
            if len(which) < len(self):
                raise InputError("a seed restarts every table, so reset them all with it")
            self._dealer = Dealer(seed, self._purpose)
            self._episodes[:] = 0
        self._tables.start(which, self._dealer.keys(which, self._episodes[which]), start)
        self._episodes[which] += 1

    def step(self, cards: ArrayLike) -> Floats:
        """Make one move at every unfinished table, and return the rewards `[table, seat]`.

        Finished tables ignore their entry. If any card is refused, no table changes.
        """
        which = np.flatnonzero(~self.done)
        chosen = checked_cards(cards, len(self), which)
        refuse_illegal(self._tables, which, chosen)
        self._tables.move(which, chosen)
        return self._tables.collect_rewards()[:, : self._seats]

    def views(self, seats: ArrayLike | None = None) -> Views:
        """Each table's view from the seat to act, or from `seats`: one number, or one a table."""
        if seats is None:
            return self._tables.views(self._tables.everyone)
        chosen = integer_array("seats", seats)
        if chosen.shape not in ((), (len(self),)):
            raise InputError(f"seats must be one number or {len(self)}, not shape {chosen.shape}")
        chosen = np.broadcast_to(chosen, len(self)).astype(np.int64)
        if ((chosen < 0) | (chosen >= self._tables.rows["rules"]["players"])).any():
            raise InputError("seats holds a number that is no seat of its table")
        return self._tables.views(self._tables.everyone, chosen)

    def observations(self) -> Floats:
        """The observation of each table's seat to act."""
        return self.views().observations()

    def masks(self) -> NDArray[np.int8]:
        """The legal cards of each table's seat to act; all zero at a finished table."""
        return masks_of(legal_sets(self._tables.rows))

    def rules(self, table: int) -> Rules:
        return self._tables.rules(whole_number("table", table, 0, len(self) - 1))

    def record(self, table: int, names: Sequence[str] = ()) -> Record:
        """The table's game: all of it with `keep_records`, or else from the current hand."""
        return self._tables.record(whole_number("table", table, 0, len(self) - 1), names)

    @property
    def turn(self) -> Ints:
        """The seat to act at each table; -1 at a finished one."""
        return np.where(self.done, -1, self._board("turn").astype(np.int64))

    @property
    def done(self) -> NDArray[np.bool_]:
        return self._tables.over

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """The finished tables whose match was cut off after 1,000 hands."""
        return self._board("truncated").copy()

    @property
    def scores(self) -> Ints:
        """Totals `[table, seat]` through the last finished hand."""
        return self._board("scores")[:, : self._seats].astype(np.int64)

    @property
    def hand_points(self) -> Ints:
        """Points `[table, seat]` taken so far in the current hand."""
        return self._board("hand_points")[:, : self._seats].astype(np.int64)

    def _board(self, name: str) -> NDArray[Any]:
        return self._tables.rows["board"][name]

    def _selected(self, tables: ArrayLike) -> Ints:
        array = np.asarray(tables)
        if array.dtype == bool and array.shape == (len(self),):
            return np.flatnonzero(array)
        if array.size == 0:
            return np.zeros(0, np.int64)
        if array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= len(self):
            raise InputError(
                f"tables must be {len(self)} booleans, or numbers from 0 to {len(self) - 1}"
            )
        return np.unique(array).astype(np.int64)

    def _start(self, options: Mapping[str, Any]) -> Start:
        for key in options:
            if key not in START_OPTIONS:
                raise InputError(f"{brief(key)} is no reset option: {suggest(key, START_OPTIONS)}")
        starts = {Start.checked(rules, **options) for rules in self._tables.games}
        if len(starts) > 1:
            raise InputError("pass_offset has different places in these games' pass cycles")
        return starts.pop()


def integer_array(name: str, values: ArrayLike) -> NDArray[np.integer]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be whole numbers, not {array.dtype}")
    return array


def checked_cards(cards: ArrayLike, expected: int, used: Ints) -> Ints:
    """The entries `used` of an array of `expected` cards, as a new int64 array."""
    array = integer_array("cards", cards)
    if array.shape != (expected,):
        raise InputError(f"expected {expected} cards, one a table, not shape {array.shape}")
    array = array[used]
    wrong = (array < 0) | (array > 51)
    if wrong.any():
        first = wrong.argmax()
        raise InputError(
            f"table {used[first]}: a card is a whole number from 0 to 51, not {array[first]}"
        )
    return array.astype(np.int64, copy=False)


def refuse_illegal(tables: Tables, which: Ints, cards: Ints) -> None:
    illegal = tables.illegal(which, cards)
    if len(illegal):
        table, card = which[illegal[:1]], int(cards[illegal[0]])
        raise IllegalMoveError(f"table {table[0]}: {why_illegal(tables.views(table)[0], card)}")
