"""The hands of one update: dealt, seated, played and rewarded."""

from dataclasses import replace

import numpy as np

from hearts_env.agents.imports import import_reference
from hearts_env.core.layout import Ints
from hearts_env.errors import InputError
from hearts_env.game.start import Dealer
from hearts_env.game.tables import Tables

from ..config import Config
from ..networks.base import Predictor
from ..networks.in_numpy import NumpyNetwork
from ..networks.in_torch import Network, as_arrays
from .hooks import critic_values
from .league import League
from .objective import final_rewards, start_in_mid_match
from .ppo import Targets
from .rollout import Decisions, play_hands
from .shaping import extra_rewards


class SelfPlay:
    def __init__(self, config: Config, network: Network) -> None:
        self._config, self._network, self._games = config, network, config.rules
        self._game_chances = np.array(config.game_weights) / sum(config.game_weights)
        self._dealer = Dealer(config.seed, "training")
        self.league = League(config.opponents, network)
        self._shaping = import_reference(config.shaping) if config.shaping else None
        if config.shaping and not callable(self._shaping):
            raise InputError(f"shaping: {config.shaping} is not a function")

    def play(self, numbers: Ints, random: np.random.Generator) -> tuple[Decisions, Targets, int]:
        """The decisions in the run's hands of these numbers, their targets, and the moons shot."""
        games = random.choice(len(self._games), len(numbers), p=self._game_chances)
        tables = Tables(self._games, games.astype(np.int64), one_hand=True)
        tables.start(tables.everyone, self._dealer.keys(numbers, np.zeros_like(numbers)))
        if self._config.objective == "match":
            start_in_mid_match(tables, self._config.match_share, random)
        decisions = play_hands(self._player(), self.league.seat(tables, random))
        if self._network.hook("critic_value"):
            decisions = replace(decisions, values=critic_values(self._network, decisions))
        extra = np.zeros(len(decisions), np.float32)
        if self._shaping and len(decisions):
            extra = extra_rewards(self._shaping, tables, decisions, self._network.alike)
        rewards = final_rewards(tables, self._config.match_points)
        targets = Targets.of(decisions, rewards, extra, self._config.ppo)
        return decisions, targets, int((tables.rows["board"]["shooter"] >= 0).sum())

    def _player(self) -> Predictor:
        """A hand takes some fifty small calls in a row, on which NumPy wastes less than torch."""
        config, network = self._config, self._network.eval()
        if (config.plays_with, config.device, config.network.class_) != ("auto", "cpu", None):
            return network
        return NumpyNetwork(config.network, network.sees_scores, as_arrays(network.state_dict()))
