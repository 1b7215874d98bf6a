"""A trained network as an agent."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hearts_env import Rules, SeatView, Views
from hearts_env.agents.base import BatchedAgent
from hearts_env.core.layout import Ints, Rows
from hearts_env.errors import InputError, brief
from hearts_env.views import rows_of

from ..kernels.decisions import best_cards, card_chances, distinct_choices, draw_cards
from ..networks.base import Predictor
from ..networks.in_numpy import NumpyNetwork
from ..runs import latest_checkpoint
from .checkpoint import POINTS_SCALE, Checkpoint, read_checkpoint

PRETRAINED_V0 = Path(__file__).with_name("weights") / "pretrained-v0.safetensors"


class NetworkAgent(BatchedAgent):
    """Plays the network's best card, or with `sample` draws one from its policy."""

    def __init__(self, network: Predictor, sample: bool = False) -> None:
        super().__init__()
        if not isinstance(sample, bool):
            raise InputError(f"sample must be true or false, not {brief(sample)}")
        self._network, self._sample = network, sample

    def _choices(self, rows: Rows) -> Ints:
        return distinct_choices(rows) if self._network.merges_alike else rows["legal"].copy()

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        choices = self._choices(rows_of(views))
        cards = np.log2(choices & -choices).astype(np.int64)
        undecided = np.flatnonzero(choices & (choices - 1))
        if len(undecided):
            choices = choices[undecided]
            logits, _ = self._network.predict(rows_of(views).take(undecided), choices)
            if self._sample:
                cards[undecided] = draw_cards(logits, choices, seeds[undecided])[0]
            else:
                cards[undecided] = best_cards(logits, choices)
        return cards


class CheckpointAgent(NetworkAgent):
    """`games` are the rules that it was trained on, and `hands` for how long."""

    def __init__(self, checkpoint: Checkpoint, allow: Collection[str], sample: bool) -> None:
        super().__init__(_network_of(checkpoint, allow), sample)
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
        chances, values = self.assess_batch(Views.of(view))
        return chances[0], float(values[0])

    def assess_batch(self, views: Views) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`assess` for many views at once: probabilities `[n, 52]` and values `[n]`."""
        rows = rows_to_act(views)
        choices = self._choices(rows)
        logits, values = self._network.predict(rows, choices)
        board = rows["board"]
        if self._plays_for_match and (
            np.count_nonzero(board["hand_number"]) or np.count_nonzero(board["scores"])
        ):
            # In mid-match its value is a change in the chance of winning.
            values = self._network.predict(for_points(rows), np.zeros_like(choices))[1]
        points = values.astype(np.float64) / POINTS_SCALE * rows["rules"]["penalty_total"]
        return card_chances(rows, choices, logits), points


def rows_to_act(views: Views) -> Rows:
    if not isinstance(views, Views):
        raise InputError(f"expected a Views, as Batch.views gives, not {brief(views)}")
    if not rows_of(views)["legal"].all():
        raise InputError("this seat has no move to make: it is not its turn")
    return rows_of(views)


def for_points(rows: Rows) -> Rows:
    """The same positions in a match's first hand, which every network plays for points."""
    rows = rows.view(np.uint8).copy().view(rows.dtype)  # NumPy copies records field by field.
    rows["board"]["scores"] = rows["board"]["hand_number"] = 0
    return rows


def _network_of(checkpoint: Checkpoint, allow: Collection[str]) -> Predictor:
    """A class of the user's own is imported only if it is allowed, and only it needs torch."""
    shape, sees_scores = checkpoint.metadata.network, checkpoint.metadata.objective == "match"
    if shape.module is None:
        with checkpoint.fitting() as weights:
            return NumpyNetwork(shape, sees_scores, weights)
    if shape.module not in allow:
        raise InputError(
            f"{checkpoint.source} needs the network class {shape.class_!r}, and loading it runs "
            f"that module's code. If you trust it, pass --allow {shape.module}"
        )
    from ..networks.factory import trained_network

    network = trained_network(shape, sees_scores)
    with checkpoint.fitting() as weights:
        network.load(weights)
    return network


def from_checkpoint(path: Path, allow: Collection[str], sample: bool = False) -> CheckpointAgent:
    return CheckpointAgent(read_checkpoint(latest_checkpoint(path)), allow, sample)


def pretrained_v0(sample: bool = False) -> CheckpointAgent:
    return from_checkpoint(PRETRAINED_V0, (), sample)
