"""A trained network as an agent."""

from collections.abc import Collection
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..checks import one_of, whole_number
from ..core.layout import PASSING, Ints, Rows
from ..errors import InputError, brief
from ..game.views import SeatView, Views, masks_of, rows_of
from ..policy.beliefs import holder_chances
from ..policy.bounds import possible_margins
from ..policy.checkpoint import Checkpoint, latest_checkpoint, read_checkpoint
from ..policy.choosing import best_cards, candidates, card_chances, cards_to_play, draw_cards
from ..policy.either import Either
from ..policy.lookahead import MAX_DEALS, Lookahead
from ..policy.networks.base import Predictor
from ..policy.networks.in_numpy import NumpyNetwork
from ..policy.others import Others, strangers
from ..policy.values import for_points, in_points
from ..rules.options import Rules
from .allowing import with_allowed_class
from .base import BatchedAgent

_WEIGHTS = Path(__file__).parents[1] / "policy/weights"
PRETRAINED = tuple(_WEIGHTS / f"pretrained-v{version}.safetensors" for version in range(4))
_GOALS, _OTHERS = ("hand", "match"), ("copies", "strangers", "either")


class CandidateAgent(BatchedAgent):
    """Makes forced moves itself, and leaves choices among a network's candidates to `_decide`."""

    network: Predictor

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        rows, alike = rows_of(views), self.network.alike
        choices = candidates(rows, alike)
        cards = np.log2(choices & -choices).astype(np.int64)
        if len(open_ := np.flatnonzero(choices & (choices - 1))):
            cards[open_] = self._decide(views[open_], choices[open_], seeds[open_])
        return cards_to_play(rows, choices, cards, alike)

    def _decide(self, views: Views, choices: Ints, seeds: Ints) -> Ints:
        raise NotImplementedError


class NetworkAgent(CandidateAgent):
    """Plays the network's best card, or with `sample` draws one from its policy."""

    def __init__(self, network: Predictor, sample: bool = False) -> None:
        super().__init__()
        if not isinstance(sample, bool):
            raise InputError(f"sample must be true or false, not {brief(sample)}")
        self.network, self.sample = network, sample

    def _decide(self, views: Views, choices: Ints, seeds: Ints) -> Ints:
        logits, _ = self.network.predict(rows_of(views), choices)
        if self.sample:
            return draw_cards(logits, choices, seeds)
        return best_cards(logits, choices)


class CheckpointAgent(NetworkAgent):
    """`games` are the rules that it was trained on, and `hands` for how long.

    With `lookahead`, it tries its likely cards on up to that many deals before it chooses, and
    takes the `others` to be its "copies", "strangers", or "either" as their plays suggest. With
    `objective="hand"`, an agent that was trained for the match ignores the score.
    """

    def __init__(
        self,
        path: Path,
        allow: Collection[str],
        sample: bool = False,
        lookahead: int = 0,
        objective: str | None = None,
        others: str = "copies",
    ) -> None:
        checkpoint = read_checkpoint(latest_checkpoint(path))
        trained_for = checkpoint.metadata.objective
        self.objective = one_of(
            "objective", trained_for if objective is None else objective, _GOALS
        )
        if (self.objective, trained_for) == ("match", "hand"):
            raise InputError(
                f"{checkpoint.source} was trained for points, so it cannot play for the match"
            )
        self.lookahead = whole_number("lookahead", lookahead, 0, MAX_DEALS)
        self.follows_assess = not self.lookahead  # `collect` stores probabilities only if so.
        if sample and lookahead:
            raise InputError("give sample or lookahead, not both")
        checkpoint = with_allowed_class(checkpoint, allow)
        super().__init__(_network_of(checkpoint, self.objective == "match"), sample)
        self.checkpoint = checkpoint.weights_only()
        self.games: tuple[Rules, ...] = checkpoint.games
        self.hands: int = checkpoint.metadata.progress.hands
        self.sha256: str = checkpoint.sha256
        self._thinker = self._thinker_among(one_of("others", others, _OTHERS))

    def _thinker_among(self, others: str) -> Lookahead | Either:
        network, for_match = self.network, self.objective == "match"
        if others == "copies":
            return Lookahead(network, Others(network), for_match)
        # pretrained-v0 foretells strangers better than pretrained-v1, in a third of the time.
        basis = pretrained_v0(objective=self.objective).network
        if others == "either":
            return Either(network, basis, for_match)
        return Lookahead(network, strangers(basis), for_match, passes=False)

    def _decide(self, views: Views, choices: Ints, seeds: Ints) -> Ints:
        if not self.lookahead:
            return super()._decide(views, choices, seeds)
        return self._thinker.choose(views, choices, self.lookahead, seeds)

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
        choices, board = candidates(rows, self.network.alike), rows["board"]
        logits, values = self.network.predict(rows, choices)
        scored = np.count_nonzero(board["hand_number"]) or np.count_nonzero(board["scores"])
        if scored and self.objective == "match":  # The value was a change in the chance to win.
            values = self.network.predict(for_points(rows), choices)[1]
        margins = possible_margins(rows, in_points(values.astype(np.float64), rows))
        return card_chances(rows, choices, logits), margins

    def beliefs(self, view: SeatView) -> NDArray[np.float64]:
        """`[place, 52]`: the chance that each place holds each card. Place 0 is the seat itself.

        A network that makes no guess takes all that the rules allow as equally likely. Until the
        pass is made, each card counts as held by the seat that was dealt it.
        """
        rows = rows_of(Views.of(view))
        chances = holder_chances(rows, self.network.guess(rows))[0, : view.rules.players]
        chances[0] = masks_of(rows["dealt" if rows["board"]["phase"][0] == PASSING else "hand"])
        return chances.astype(np.float64)


def rows_to_act(views: Views) -> Rows:
    if not isinstance(views, Views):
        raise InputError(f"expected a Views, as Batch.views gives, not {brief(views)}")
    if not rows_of(views)["legal"].all():
        raise InputError("this seat has no move to make: it is not its turn")
    return rows_of(views)


def _network_of(checkpoint: Checkpoint, sees_scores: bool) -> Predictor:
    """This imports a class of the user's own, and only that needs torch."""
    shape = checkpoint.metadata.network
    if shape.torch_class is None:
        with checkpoint.fitting() as weights:
            return NumpyNetwork(shape, sees_scores, weights)
    (runner,) = entry_points(group="hearts_env", name="torch_network")
    with checkpoint.fitting() as weights:
        return runner.load()(shape, sees_scores, weights)


pretrained_v0, pretrained_v1, pretrained_v2, pretrained_v3 = (
    partial(CheckpointAgent, path, ()) for path in PRETRAINED
)
expert_v0 = partial(pretrained_v1, lookahead=64)
expert_v1 = partial(pretrained_v1, lookahead=64, others="strangers")
expert_v2 = partial(pretrained_v3, lookahead=256, others="either")
