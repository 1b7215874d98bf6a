"""The opponent pool: who sits with the learner."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from hearts_env.agents.names import Entrant, resolve
from hearts_env.core.layout import CALLER, Ints
from hearts_env.errors import InputError, brief
from hearts_env.policy.checkpoint import prefixed, subgroup
from hearts_env.rules.options import MAX_SEATS

from ..config.schema import Opponents
from .model import Model, ModelAgent
from .nearby import Nearby, as_nearby, nearby

FindAgent = Callable[[str], Entrant]
# One kind takes a whole table, so that each seat's play says something of the others'.
_STRANGERS = {"stranger-v0": 0.7, "heuristic-v0": 0.3}


class Seating(NamedTuple):
    """`players[table, seat]` is CALLER for the learner, or counts through both lists in turn."""

    players: Ints
    on_host: list[Entrant]
    nearby: list[Nearby]


class League:
    """One side of each table is the learner's. Each other side is drawn from a pool."""

    def __init__(self, settings: Opponents, model: Model, find: FindAgent = resolve) -> None:
        self._settings, self._model, self._find = settings, model, cache(find)
        self._named: dict[str, Entrant | Nearby] = {}
        self._snapshots: list[dict[str, Tensor]] = []
        self._past = model.copy() if settings.snapshots else None
        for agent in settings.agents:
            self._player(agent.name)
        self.remember(0)

    def remember(self, updates: int) -> None:
        """Add the policy to the snapshots, if one is due after this many updates."""
        settings = self._settings
        if settings.snapshots and (updates % settings.snapshot_every == 0 or not self._snapshots):
            self._snapshots.append(
                {k: t.clone() for k, t in self._model.exact.state_dict().items()}
            )
            del self._snapshots[: -settings.keep_snapshots]

    def seat(
        self,
        sides: Ints,
        with_strangers: np.ndarray,
        chosen: Mapping[Any, float] | None,
        random: np.random.Generator,
    ) -> Seating:
        """For tables of so many sides, from the algorithm's `chosen` pool or else the config's."""
        named = self._configured(random) if chosen is None else self._checked(chosen)
        pool = [(self._player(who), weight) for who, weight in named if weight]
        strangers = [(self._player(n), w) for n, w in _STRANGERS.items() if with_strangers.any()]
        on_host = [who for who, _ in pool + strangers if isinstance(who, Entrant)]
        near = [who for who, _ in pool + strangers if isinstance(who, Nearby)]
        if not (order := [id(who) for who in (*on_host, *near)]):
            return Seating(np.full((len(sides), MAX_SEATS), CALLER), [], [])

        def drawn(among: list[tuple[Any, float]], *shape: int) -> Ints:
            numbers = [CALLER if who is None else order.index(id(who)) for who, _ in among]
            weights = np.array([weight for _, weight in among], float)
            return random.choice(numbers, shape, p=weights / weights.sum())

        by_side = drawn(pool, len(sides), MAX_SEATS)
        by_side[np.arange(len(sides)), random.integers(sides)] = CALLER
        if strangers:
            own = _up_to_half(sides[with_strangers], random)
            by_side[with_strangers] = np.where(own, CALLER, drawn(strangers, len(own), 1))
        players = np.take_along_axis(by_side, np.arange(MAX_SEATS) % sides[:, None], axis=1)
        return Seating(players, on_host, near)

    def entrant(self, who: Any) -> Entrant:
        """For play outside training."""
        if isinstance(who, str):
            return self._find(who)
        agent = who.agent(sample=True) if isinstance(who, Model) else who
        return Entrant("network", agent) if isinstance(agent, ModelAgent) else resolve(agent)

    def _configured(self, random: np.random.Generator) -> list[tuple[Any, float]]:
        settings = self._settings
        pool: list[tuple[Any, float]] = [(agent.name, agent.weight) for agent in settings.agents]
        if self._past:  # One serves a whole update, so that its moves come in large batches.
            self._past.exact.load_state_dict(self._snapshots[random.integers(len(self._snapshots))])
            self._past.refresh()
            pool.append((self._past, settings.snapshots))
        return [*pool, (self._model, settings.current)]

    def _checked(self, chosen: Mapping[Any, float]) -> list[tuple[Any, float]]:
        if self._settings != Opponents():
            raise InputError("this algorithm chooses its own opponents, so leave out `opponents`")
        pool = [(who, float(w)) for who, w in chosen.items()] if isinstance(chosen, Mapping) else []
        if not (all(0 <= weight < np.inf for _, weight in pool) and any(w for _, w in pool)):
            raise InputError(
                "opponents() must return a dict from players to weights, which are 0 or more and "
                f"not all 0: {brief(chosen)}"
            )
        return pool

    def _player(self, who: Any) -> Entrant | Nearby | None:
        """None is the learner itself."""
        if who is self._model:
            return None
        entrant = self.entrant(who)
        if isinstance(who, str):  # Only a name lasts, and so repays moving its network.
            if who not in self._named:
                self._named[who] = nearby(entrant.agent, self._model) or entrant
            return self._named[who]
        return as_nearby(entrant.agent) if isinstance(entrant.agent, ModelAgent) else entrant

    def state(self) -> dict[str, Tensor]:
        state: dict[str, Tensor] = {}
        for index, snapshot in enumerate(self._snapshots):
            state |= prefixed(str(index), snapshot)
        return state

    def load_state(self, state: Mapping[str, Tensor]) -> None:
        state = {name: tensor.to(self._model.device) for name, tensor in state.items()}
        count = len({name.partition(".")[0] for name in state})
        self._snapshots = [subgroup(state, str(index)) for index in range(count)]
        if not count:
            self.remember(0)


def _up_to_half(sides: Ints, random: np.random.Generator) -> np.ndarray:
    """`[table, side]`: a random choice of one side or more, as an agent has them in evaluation."""
    turns = random.random((len(sides), MAX_SEATS)) + (np.arange(MAX_SEATS) >= sides[:, None])
    return turns.argsort().argsort() <= random.integers(sides // 2)[:, None]
