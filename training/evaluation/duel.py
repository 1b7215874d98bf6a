"""Two agents playing every deal in every seating, a chunk of tables at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from hearts_env import AgentError, Record, Rules, parse_card
from hearts_env.agents.base import choose_unchecked
from hearts_env.agents.lineup import Lineup
from hearts_env.agents.names import Entrant
from hearts_env.core.layout import Ints
from hearts_env.start import Dealer
from hearts_env.tables import Tables

from .intervals import Values, ratio_samples
from .seatings import AGENT, OPPONENT

CHUNK_TABLES = 1024
CHUNK_TABLES_WITH_MEMORY = 48  # Each seat then holds an instance of its own, which may be large.
_QUEEN = parse_card("QS")

# Sums over all the seats that one agent had.
TOTALS = np.dtype(
    [(name, "f8") for name in ("hands", "points", "queens", "shot", "allowed", "moves", "seconds")]
)


@dataclass(frozen=True)
class Schedule:
    """The games of a duel. In matches, a "deal" is one match's whole sequence of deals."""

    rules: Rules
    seatings: Ints
    deals: int
    matches: bool
    seed: int
    purpose: str


class Duel:
    """Run through `play()`, then read the figures. Arrays of two are `[AGENT, OPPONENT]`."""

    def __init__(self, agent: Entrant, opponent: Entrant, schedule: Schedule) -> None:
        self.schedule, self.entrants = schedule, (agent, opponent)
        self.totals = np.zeros(2, TOTALS)
        self.wins = np.zeros(schedule.deals if schedule.matches else 0)  # The agent's share.
        self.places = np.zeros_like(self.wins)
        self._points = np.zeros((2, schedule.deals), np.int64)
        self._seat_hands = np.zeros((2, schedule.deals), np.int32)
        self._dealer = Dealer(schedule.seed, schedule.purpose)
        # A network's rounding can depend on its batch. So that naming two checkpoints the other
        # way round gives each the very same batches, the lineup has them in an order of its own.
        self._flip = int((sha256(agent) or "") > (sha256(opponent) or ""))
        self._seatings = np.array(sorted((schedule.seatings ^ self._flip).tolist()))

    def margins(self) -> Values:
        ours, theirs = map(ratio_samples, self._points, self._seat_hands)
        return np.where(np.abs(theirs - ours) < 1e-9, 0.0, theirs - ours)  # A tie stays exact.

    def run(self, advance: Callable[[int], None]) -> None:
        for _ in self.play(advance, records=False):
            pass

    def play(self, advance: Callable[[int], None], records: bool) -> Iterator[Record]:
        """Play it all, yielding the games if `records`. `advance` is told of finished deals."""
        stateless = all(entrant.stateless for entrant in self.entrants)
        tables = CHUNK_TABLES if stateless else CHUNK_TABLES_WITH_MEMORY
        step = max(1, tables // len(self._seatings))
        for first in range(0, self.schedule.deals, step):
            deals = np.arange(first, min(first + step, self.schedule.deals))
            lineup = self._play_chunk(deals, records)
            if records:
                for table in range(len(lineup.tables)):
                    yield lineup.tables.record(table, lineup.names(table))
            advance(len(deals))

    def _play_chunk(self, deals: Ints, records: bool) -> Lineup:
        schedule, count = self.schedule, len(self._seatings)
        deal_of = np.repeat(deals, count)
        may_fail = any(entrant.outside for entrant in self.entrants)
        tables = Tables(
            [schedule.rules],
            np.zeros_like(deal_of),
            one_hand=not schedule.matches,
            keep_records=records or (schedule.matches and may_fail),
        )
        entrants = self.entrants[::-1] if self._flip else self.entrants
        lineup = Lineup(tables, entrants, np.tile(self._seatings, (len(deals), 1)))
        roles = lineup.seating ^ self._flip
        tables.on_hand_end = partial(self._count_hands, tables.rows["board"], deal_of, roles)

        # The seatings of a deal share its cards, but not the agents' random numbers.
        deal_keys = self._dealer.keys(deal_of, np.zeros_like(deal_of))[0]
        agent_keys = self._dealer.keys(deal_of, tables.everyone % count)[1]
        for which in self._waves(tables.everyone):
            tables.start(which, (deal_keys[which], agent_keys[which]))
            if deals[0] == which[0] == 0:
                _warm_up(lineup)
            try:
                lineup.begin(which)
                lineup.play()
            except AgentError as error:
                error.add_note(f"It was playing {schedule.rules} with seed {schedule.seed}.")
                raise

        for role in (AGENT, OPPONENT):
            self.totals["moves"][role] += lineup.moves[role ^ self._flip]
            self.totals["seconds"][role] += lineup.seconds[role ^ self._flip]
        if schedule.matches:
            self._count_matches(tables.rows["board"]["scores"], deals, roles)
        return lineup

    def _waves(self, tables: Ints) -> Ints:
        """A row for each group of tables that are played at the same time."""
        if any(map(is_shared_with_memory, self.entrants)):
            return tables[:, None]
        if any(entrant.outside and entrant.stateless for entrant in self.entrants):
            # One batch must not show an outside agent two hands of the same deal.
            return tables.reshape(-1, len(self._seatings)).T.copy()
        return tables[None]

    def _count_hands(self, boards: np.ndarray, deal_of: Ints, roles: Ints, ended: Ints) -> None:
        rules = self.schedule.rules
        points = boards["last_points"][ended, : rules.players]
        queens = boards["taken"][ended, : rules.players] >> _QUEEN & 1
        shooters = boards["shooter"][ended, None] == np.arange(rules.players) % rules.sides
        for role in (AGENT, OPPONENT):
            seated, totals = roles[ended] == role, self.totals[role]
            np.add.at(self._points[role], deal_of[ended], (points * seated).sum(axis=1))
            np.add.at(self._seat_hands[role], deal_of[ended], seated.sum(axis=1))
            totals["hands"] += seated.sum()
            totals["points"] += points[seated].sum()
            totals["queens"] += queens[seated].sum()
            totals["shot"] += shooters[seated].sum()
            totals["allowed"] += seated[(shooters & ~seated).any(axis=1)].sum()

    def _count_matches(self, scores: Ints, deals: Ints, roles: Ints) -> None:
        """Sides that tie share the win, and the places that they span."""
        sides = self.schedule.rules.sides
        scores, ours = scores[:, :sides], roles[:, :sides] == AGENT
        ahead = (scores[:, None, :] < scores[:, :, None]).sum(axis=2)
        level = (scores[:, None, :] == scores[:, :, None]).sum(axis=2)
        ours_by_deal = ours.reshape(len(deals), -1).sum(axis=1)
        # In sixtieths, which any number of winners divides: sums are then exact.
        wins = ((ahead == 0) * 60 // level * ours).reshape(len(deals), -1).sum(axis=1)
        places = ((ahead + (level + 1) / 2) * ours).reshape(len(deals), -1).sum(axis=1)
        self.wins[deals] = wins / (60 * len(self._seatings))
        self.places[deals] = places / ours_by_deal


def sha256(entrant: Entrant) -> str | None:
    """A checkpoint's hash."""
    digest = getattr(entrant.agent, "sha256", None)
    return digest if isinstance(digest, str) else None


def is_shared_with_memory(entrant: Entrant) -> bool:
    """Whether this is one object, which may remember, that has to fill all of its seats."""
    return not entrant.stateless and entrant.make is None


def _warm_up(lineup: Lineup) -> None:
    """Keep the loading of compiled code out of the time per move."""
    first = lineup.tables.everyone[:1]
    for entrant in lineup.entrants:
        if not entrant.outside:
            choose_unchecked(entrant.agent, lineup.tables.views(first), first)
