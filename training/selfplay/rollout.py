"""The hands of one update on the run's device: dealt, played and rewarded.

The processor works only on the tables that wait for a player. To learn which those are, the host
would have to wait for a GPU. So there every table has a row at every step, and the idle rows are
dropped at the end.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearts_env.agents.lineup import Lineup
from hearts_env.core.layout import CALLER, TABLE, VIEW, Ints, blank_table
from hearts_env.errors import InputError
from hearts_env.game.start import Dealer
from hearts_env.game.tables import Tables
from hearts_env.policy.networks.base import OUTCOMES
from hearts_env.policy.values import typical_results
from hearts_env.rules.options import MAX_SEATS

from ..config import Config
from ..decisions import Decisions
from ..tensors import for_kernels, records, run, send
from . import kernels
from .device import Stopwatch
from .league import Seating
from .nearby import Nearby

Explore = Callable[[Decisions], tuple[Any, dict[str, Any]]]

# What is kept of each decision: what `explore` gets, and then the choice and the hidden cards.
_INTS, _FLOATS, _BY_SEAT = ((), torch.int64), ((), torch.float32), ((MAX_SEATS,), torch.int64)
_VIEWS = (VIEW.itemsize // 8,), torch.int64
_SEEN = {"views": _VIEWS, "choices": _INTS, "tables": _INTS, "seats": _INTS, "coin": _FLOATS}
_CHOSEN = {"cards": _INTS, "log_chances": _FLOATS, "held": _BY_SEAT, "passed": _BY_SEAT}


class Games:
    """What all of a run's hands are dealt from."""

    def __init__(self, config: Config, device: torch.device) -> None:
        self.config, self.device, self.rules = config, device, config.rules
        self.chances = np.array(config.game_weights) / sum(config.game_weights)
        self.sides = np.array([rules.sides for rules in self.rules])
        self.moves = max(r.players * (r.hand_size + r.pass_count) for r in self.rules)
        self.blanks = send(np.concatenate([blank_table(rules) for rules in self.rules]), device)
        welcome = [game.strangers for game in config.games] if config.games else [True]
        self.stranger_shares = config.stranger_share * np.array(welcome)
        matches = self.rules if config.objective == "match" else ()
        results = [typical_results(rules) for rules in matches] or [np.zeros((1, MAX_SEATS), "i8")]
        self.results = send(np.stack(results), device)
        self.idle = self.blanks[:1].clone()
        run(kernels.deal, self.idle, 0, 0, 0, self.idle.new_full((1,), -1), self.results)


class Hands:
    """The run's hands of these `numbers`, when it is `done` of the way through its budget."""

    def __init__(
        self, games: Games, numbers: range, done: float, random: np.random.Generator
    ) -> None:
        config, device, count = games.config, games.device, len(numbers)
        self._games, self._count, self.thinking = games, count, Stopwatch(device)
        self._game_index: Ints = random.choice(len(games.rules), count, p=games.chances)
        self.sides = games.sides[self._game_index]
        self.with_strangers, midmatch = np.zeros((2, count), bool)
        if config.stranger_share and done >= config.stranger_after:
            self.with_strangers = random.random(count) < games.stranger_shares[self._game_index]
        if config.objective == "match" and done >= config.match_after:
            midmatch = random.random(count) < config.match_share
        self._match_games = send(np.where(midmatch, self._game_index, -1), device)
        self._coins = send(random.spawn(1)[0].random((count + 1, MAX_SEATS), np.float32), device)
        self._tables = games.blanks.index_select(0, send(self._game_index, device))
        roots = Dealer(config.seed, "training").roots
        run(kernels.deal, self._tables, numbers.start, *roots, self._match_games, games.results)

    def play(self, explore: Explore, alike: int, seating: Seating) -> Decisions:
        """To their end. Each table's decisions are in order, with no forced moves."""
        games, device, hosts = self._games, self._games.device, len(seating.on_host)
        alikes = [alike, *[kernels.ON_HOST] * hosts, *(each.alike for each in seating.nearby)]
        waiting = self._tables.new_empty(self._count)
        state = self._tables, send(seating.players, device), send(alikes, device), waiting
        # The last trick has no choices, but a player on the host may take a step for any move.
        steps = games.moves + 1 if hosts else games.moves - min(r.players for r in games.rules)
        storage = _Storage(games, (steps + 1) * self._count + 1, state, self._coins, self.thinking)
        with ExitStack() as stack:
            if hosts:
                lineup = Lineup(self.on_host(), seating.on_host, _only_hosts(seating))
                stack.enter_context(closing(lineup)).begin(lineup.tables.everyone)
            run(kernels.advance, *state)
            for _ in range(steps):
                if hosts:
                    self.on_host()
                    lineup.play()
                    self._tables.copy_(send(lineup.tables.rows, device))
                    run(kernels.advance, *state)
                for number, player in enumerate(seating.nearby, hosts):
                    storage.take_turn(_tables_of(number, waiting), player.alike, player)
                own = _tables_of(CALLER, waiting)
                storage.take_turn(own, alike, explore)
                if (hosts or not len(own)) and (waiting == kernels.NOBODY).all():
                    break
        if not storage.filled:  # Even no decisions must have the columns that `explore` adds.
            storage.take_turn(waiting.new_full((1,), -1), alike, explore)
        return storage.decisions()

    def rewarded(self, decisions: Decisions) -> tuple[Decisions, Tensor]:
        """A hand is paid after each seat's last decision. This also counts the moons shot."""
        games = self._games
        paid = torch.zeros(self._count, MAX_SEATS, 1 + OUTCOMES, device=games.device)
        worth = games.results, games.config.match_points
        run(kernels.settle, self._tables, self._match_games, *worth, paid)
        owners = decisions.tables * MAX_SEATS + decisions.seats
        rows = torch.arange(len(owners), device=games.device)
        last = rows.new_zeros(self._count * MAX_SEATS).scatter_reduce(0, owners, rows, "amax")
        due = paid.flatten(0, 1).index_select(0, owners) * (last.take(owners) == rows)[:, None]
        rewards, outcomes = due[:, 0].contiguous(), due[:, 1:].contiguous()
        return decisions.add(rewards=rewards, outcomes=outcomes), paid[:, 0, 1:3].any(1).sum()

    def on_host(self) -> Tables:
        """The tables as they stand, for outside agents and shaping functions."""
        self._host.rows = records(self._tables, TABLE)
        return self._host

    @cached_property
    def _host(self) -> Tables:
        return Tables(self._games.rules, self._game_index, one_hand=True)


class _Storage:
    """Room for all of an update's decisions. The system backs only the part that gets filled."""

    def __init__(
        self, games: Games, rows: int, state: tuple[Tensor, ...], coins: Tensor, clock: Stopwatch
    ) -> None:
        self._games, self._clock, self.filled = games, clock, 0
        self._notes: list[dict[str, Tensor]] = []
        self._columns = {
            name: torch.empty(rows, *shape, dtype=kind, device=games.device)
            for name, (shape, kind) in (_SEEN | _CHOSEN).items()
        }
        views, *others = self._columns.values()
        views, choices, *others = for_kernels(views, VIEW), *map(for_kernels, others)
        tables, idle = (for_kernels(each, TABLE) for each in (state[0], games.idle))
        self._to_look = (tables, idle, for_kernels(coins)), (views, choices, *others[:3])
        self._to_move = tables, *map(for_kernels, state[1:]), views, choices, *others[3:]

    def take_turn(self, which: Tensor, alike: int, player: Explore | Nearby) -> None:
        """One choice at each of these tables. Only the learner's rows are kept."""
        if not (size := len(which)):
            return
        first, (sources, columns) = self.filled, self._to_look
        run(kernels.look, which, first, *sources, alike, *columns)
        seen = {name: self._columns[name][first : first + size] for name in _SEEN}
        turns = Decisions(self._games.rules, **seen)
        with self._clock:
            if isinstance(player, Nearby):
                logits, sample = player.logits(turns), player.sample
            else:
                (logits, notes), sample = player(turns), True
                self._notes.append(turns.as_columns(notes))
                self.filled += size
        if (shape := tuple(np.shape(logits))) != (size, 52):
            raise InputError(f"explore must give logits of shape (n, 52), not {shape}")
        logits = send(logits, which.device).float().contiguous()
        run(kernels.move, which, first, logits, sample, *self._to_move)

    def decisions(self) -> Decisions:
        columns = {name: column[: self.filled] for name, column in self._columns.items()}
        for name in self._notes[0]:
            columns[name] = torch.cat([notes[name] for notes in self._notes])
        decisions = Decisions(self._games.rules, **columns)
        real = decisions.tables >= 0
        return decisions if real.is_cpu and real.all() else decisions[real]


def _tables_of(player: int, waiting: Tensor) -> Tensor:
    """Those that wait for this player. On a GPU, each of the others is -1."""
    if waiting.is_cpu:
        return torch.from_numpy(np.flatnonzero(waiting.numpy() == player))
    return torch.where(waiting == player, torch.arange(len(waiting), device=waiting.device), -1)


def _only_hosts(seating: Seating) -> Ints:
    return np.where(seating.players < len(seating.on_host), seating.players, CALLER)
