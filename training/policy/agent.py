"""A trained network as an agent."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hearts_env import Rules, SeatView, Views
from hearts_env.agents.base import BatchedAgent
from hearts_env.core.layout import Ints, Rows
from hearts_env.errors import InputError, brief
from hearts_env.views import rows_of

from ..kernels.decisions import distinct_choices, draw_cards
from ..networks.network import Network, predict
from ..runs import latest_checkpoint
from .checkpoint import POINTS_SCALE, Checkpoint, read_checkpoint

PRETRAINED_V0 = Path(__file__).with_name("weights") / "pretrained-v0.safetensors"


class NetworkAgent(BatchedAgent):
    """Plays the network's best card, or with `sample` draws one from its policy."""

    def __init__(self, network: Network, sample: bool = False) -> None:
        super().__init__()
        if not isinstance(sample, bool):
            raise InputError(f"sample must be true or false, not {brief(sample)}")
        self._network, self._sample = network.eval(), sample

    def _choices(self, rows: Rows) -> Ints:
        return distinct_choices(rows) if self._network.merges_alike else rows["legal"].copy()

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        choices = self._choices(rows_of(views))
        cards = np.log2(choices & -choices).astype(np.int64)
        undecided = np.flatnonzero(choices & (choices - 1))
        if len(undecided):
            choices = choices[undecided]
            _, logits, _ = predict(self._network, rows_of(views).take(undecided), choices)
            if self._sample:
                cards[undecided] = draw_cards(logits, choices, seeds[undecided])[0]
            else:
                cards[undecided] = logits.argmax(axis=1)
        return cards


class CheckpointAgent(NetworkAgent):
    """`games` are the rules that it was trained on, and `hands` for how long."""

    def __init__(self, checkpoint: Checkpoint, allow: Collection[str], sample: bool) -> None:
        super().__init__(checkpoint.network(allow), sample)
        self.checkpoint = checkpoint.weights_only()
        self.games: tuple[Rules, ...] = checkpoint.games
        self.hands: int = checkpoint.metadata.progress.hands
        self.sha256: str = checkpoint.sha256
        self._plays_for_match = checkpoint.metadata.objective == "match"

    def assess(self, view: SeatView) -> tuple[NDArray[np.float64], float]:
        """Each of the 52 cards' probability, and the margin in points expected from this hand.

        Cards that would play alike share their probability equally. An agent trained for the
        match gives the margin that it would expect if it played the hand for points.
        """
        if not view.legal:
            raise InputError("this seat has no move to make: it is not its turn")
        rows = rows_of(Views.of(view))
        choices = self._choices(rows)
        _, logits, values = predict(self._network, rows, choices)
        chances = torch.from_numpy(logits[0]).double().softmax(0).numpy()
        legal = np.array(view.legal)
        for alike in np.split(legal, np.flatnonzero(choices[0] >> legal & 1)[1:]):
            chances[alike] = chances[alike[0]] / len(alike)
        if self._plays_for_match:  # In mid-match its value is a change in the chance of winning.
            rows["board"]["scores"] = rows["board"]["hand_number"] = 0
            _, _, values = predict(self._network, rows, choices)
        return chances, float(values[0]) / POINTS_SCALE * view.rules.penalty_total


def from_checkpoint(path: Path, allow: Collection[str], sample: bool = False) -> CheckpointAgent:
    return CheckpointAgent(read_checkpoint(latest_checkpoint(path)), allow, sample)


def pretrained_v0(sample: bool = False) -> CheckpointAgent:
    return from_checkpoint(PRETRAINED_V0, (), sample)
