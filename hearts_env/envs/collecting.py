"""Data sets of an agent's play, for imitation and offline learning."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..agents.entrant import Entrant, blaming
from ..agents.lineup import apart_if_need_be
from ..agents.names import AgentSpec, resolve
from ..cards import card_names
from ..checks import whole_number
from ..core.layout import Floats, Ints
from ..errors import InputError
from ..game.game import reward_kind
from ..game.prompt import cards_wanted
from ..game.start import Dealer
from ..game.tables import Tables
from ..game.views import Views, encoder, rows_of
from ..rules.options import Rules
from .batch import in_every_seat, listed_rules

Arrays: TypeAlias = dict[str, NDArray[Any]]
Games: TypeAlias = Rules | str | Sequence[Rules | str]

MAX_HANDS = 10**12
MAX_BYTES = 16 * 10**9  # Of the observations of one piece.
_TEXT_GROWTH = 5_000  # The bytes that a hand's tricks add to its first prompt.
_TABLES = 1024  # Played at a time.


def collect(
    agent: AgentSpec,
    hands: int = 1000,
    seed: int | None = 0,
    *,
    rules: Games = "hearts",
    observation: str = "flat",
    reward: str = "relative",
) -> Arrays:
    """Let an agent play every seat of single hands, and return a row for each of its moves.

    The arrays are `observation` (or, for "features", `table` and `cards`), `mask`, `action`,
    `return`, `seat` and `hand`; `history` for "features+history"; `reply` for "text"; and
    `probabilities` if the agent assesses a position, and plays by that.

    >>> data = collect("heuristic", hands=10, rules="olsen")
    >>> data["mask"].shape, data["hand"][-1].item()
    ((520, 52), 9)
    """
    options: dict[str, Any] = {"rules": rules, "observation": observation, "reward": reward}
    return next(collect_pieces(agent, hands, seed, piece=hands, **options))


def collect_pieces(
    agent: AgentSpec,
    hands: int = 1000,
    seed: int | None = 0,
    *,
    piece: int = 1000,
    rules: Games = "hearts",
    observation: str = "flat",
    reward: str = "relative",
) -> Iterator[Arrays]:
    """The rows of `collect`, yielded `piece` hands at a time so that memory stays bounded."""
    hands = whole_number("hands", hands, 1, MAX_HANDS)
    piece = min(whole_number("piece", piece, 1, MAX_HANDS), hands)
    collector = _Collector(agent, listed_rules(rules), seed, observation, reward)
    collector.refuse_if_huge(piece)
    return (collector.arrays(first, min(first + piece, hands)) for first in range(0, hands, piece))


class _Collector:
    """Hand `h` is the first game of table `h` of the seed, however the hands are grouped."""

    def __init__(
        self, agent: AgentSpec, games: list[Rules], seed: int | None, observation: str, reward: str
    ) -> None:
        self._encode, self._reward_kind = encoder(observation), reward_kind(reward)
        self._text = self._encode is Views.texts
        self._games, self._dealer, self._entrant = games, Dealer(seed), resolve(agent)
        self._follows_assess = getattr(self._entrant.agent, "follows_assess", None)

    def refuse_if_huge(self, hands: int) -> None:
        moves = max(game.players * (game.hand_size + game.pass_count) for game in self._games)
        tables = self._dealt(np.arange(1))
        one_row = self._observations(tables.views(tables.everyone))
        row_size = sum(array.nbytes for array in one_row.values())
        size = hands * moves * (row_size + self._text * _TEXT_GROWTH)
        if size > MAX_BYTES:
            raise InputError(
                f"{hands:,} hands at once could take {size / 1e9:,.1f} GB, and the limit is "
                f"{MAX_BYTES / 1e9:.0f} GB: use collect_pieces with a smaller piece"
            )

    def arrays(self, first: int, end: int) -> Arrays:
        starts = range(first, end, _TABLES)
        groups = (np.arange(start, min(start + _TABLES, end)) for start in starts)
        played = [apart_if_need_be(partial(self._play, hands)) for hands in groups]
        data = _joined(played)
        # Views are far smaller than observations, which are therefore made once, in place.
        views = Views(data.pop("view"), self._games, data["hand"] % len(self._games))
        if self._text:
            data["reply"] = _replies(views, data["action"].tolist())
        return {**self._observations(views), "mask": views.masks(), **data}

    def _observations(self, views: Views) -> Arrays:
        encoded = self._encode(views)
        return encoded if isinstance(encoded, dict) else {"observation": np.asarray(encoded)}

    def _dealt(self, hands: Ints) -> Tables:
        tables = Tables(self._games, hands % len(self._games), True, self._reward_kind)
        tables.start(tables.everyone, self._dealer.keys(hands, np.zeros_like(hands)))
        return tables

    def _play(self, hands: Ints, apart: bool) -> Arrays:
        tables, steps = self._dealt(hands), []
        lineup = in_every_seat(self._entrant, tables)
        for which in lineup.turns(apart):
            views, cards = tables.views(which), lineup.choose(0, which)
            rows = rows_of(views)
            steps.append(
                {"view": rows, "action": cards, "seat": rows["seat"], "hand": hands[which]}
            )
            if (chances := self._chances_behind(cards, views)) is not None:
                steps[-1]["probabilities"] = chances
            tables.move(which, cards)
        data = _joined(steps)
        data["return"] = tables.rewards[data["hand"] - hands[0], data["seat"]]
        by_hand = data["hand"].argsort(kind="stable")
        return {name: array.take(by_hand, axis=0) for name, array in data.items()}

    def _chances_behind(self, cards: Ints, views: Views) -> Floats | None:
        """An agent that does not say whether it plays by `assess` must choose its likeliest."""
        if self._follows_assess is False:
            return None
        chances = _probabilities(self._entrant, views)
        if chances is not None and self._follows_assess is None:
            if (chances[np.arange(len(cards)), cards] < chances.max(axis=1) - 1e-6).any():
                self._follows_assess = False
                return None
        return chances


def _joined(parts: list[Arrays]) -> Arrays:
    """The arrays that every part has."""
    names = [name for name in parts[0] if all(name in part for part in parts)]
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def _replies(views: Views, actions: list[int]) -> NDArray[np.str_]:
    """What each prompt asks for. A seat's passes are rows in a row."""
    ends = (row + cards_wanted(view) for row, view in enumerate(views))
    return np.array([card_names(actions[row:end]) for row, end in enumerate(ends)])


def _probabilities(entrant: Entrant, views: Views) -> Floats | None:
    agent = entrant.agent
    if not entrant.stateless or not (hasattr(agent, "assess_batch") or hasattr(agent, "assess")):
        return None  # With a memory, this instance has seen none of the games.
    with blaming(entrant.name, "raised {} in assess"):
        if hasattr(agent, "assess_batch"):
            chances = agent.assess_batch(views)[0]
        else:
            chances = [agent.assess(view)[0] for view in views]
        return np.asarray(chances, np.float32).reshape(len(views), 52)
