"""A network as an algorithm holds it, with its precision and its optimizer out of sight."""

import copy
import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearts_env.agents.trained import NetworkAgent
from hearts_env.core.layout import VIEW, Floats, Ints, Rows
from hearts_env.policy.checkpoint import prefixed, subgroup
from hearts_env.policy.networks.base import ILLEGAL_LOGIT, OUTCOMES, Predictor
from hearts_env.policy.networks.in_numpy import NumpyNetwork

from ..config import Config
from ..config.algorithm import Settings
from ..decisions import Decisions
from ..networks.in_torch import BuiltIn
from ..networks.network import Network, Output, Positions
from ..tensors import as_arrays, as_tensors, records
from .cluster import Cluster
from .device import choose_precision, plays_with_numpy
from .figures import Figures
from .losses import Loss, clipped, flat_gradient, summed
from .optimizer import Soap

_WARM_UP_STEPS = 10
_SLICE, _GPU_SLICE = 8192, 32_768  # The most decisions whose activations are held at once.


class Model:
    """`working` plays and computes gradients, in low precision if that is faster than `exact`."""

    def __init__(
        self, network: Network, config: Config, settings: Settings, cluster: Cluster
    ) -> None:
        self._config, self._settings, self._cluster = config, settings, cluster
        self.exact = self.working = network
        self.device, games = network.device, config.rules
        self._limits = max(game.hand_size for game in games), max(game.players for game in games)
        if settings.trains != "all" and isinstance(network, BuiltIn) and network.guesses:
            for name, weight in network.named_parameters():
                weight.requires_grad &= network.in_guess(name) == (settings.trains == "guess")
        if choose_precision(config, self.device) == torch.bfloat16:
            self.working = copy.deepcopy(network).bfloat16()
        self._weights = [weight for weight in self.working.parameters() if weight.requires_grad]
        self._shared: Any = None  # What the latest call gave for the network's own losses.

    def __call__(self, batch: Decisions) -> tuple[Tensor, Tensor]:
        """Logits `[n, 52]`, which rule out all but the candidates, and values `[n]`."""
        logits, values, self._shared = self._forward(batch, learning=True)
        return logits, values

    def predict(self, decisions: Decisions, where: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The same with no gradient. Rows outside the mask `where` may hold anything."""
        if where is None or self.device.type != "cpu":
            return self.judge(decisions)[:2]
        logits, values = torch.full((len(where), 52), ILLEGAL_LOGIT), torch.zeros(len(where))
        chosen = Decisions(views=decisions.views, choices=decisions.choices)[where]
        logits[where], values[where] = self.predict(chosen)
        return logits, values

    def judge(self, decisions: Decisions) -> Output:
        """With no gradient, and with a gated network's forecasts as the third part."""
        if self._in_numpy:
            views, choices = records(decisions.views, VIEW), decisions.choices.numpy()
            scores, estimates = self._in_numpy.estimate(views, choices)
            arrays = scores, estimates[:, 0].copy(), estimates[:, 1:]
            return Output(*map(torch.from_numpy, arrays))
        with torch.no_grad():
            parts = [self._forward(part, learning=False) for part in self._slices(decisions)]
        shapes = [(0, 52), (0,), (0, OUTCOMES)][: 2 + self.exact.forecasts]
        logits, values, *forecasts = (
            torch.cat([part[at] for part in parts] or [torch.zeros(shape, device=self.device)])
            for at, shape in enumerate(shapes)
        )
        return Output(logits, values, forecasts[0] if forecasts else None)

    def agent(self, sample: bool = False) -> "ModelAgent":
        """It plays with the weights of the moment: its likeliest card, or a `sample`."""
        return ModelAgent(self, sample)

    def copy(self) -> "Model":
        """It stays as it is until it is stepped, or made to follow another."""
        return self.beside(copy.deepcopy(self.exact))

    def beside(self, network: Network) -> "Model":
        """Another network of the same run."""
        return Model(network.to(self.device), self._config, self._settings, self._cluster)

    @torch.no_grad()
    def follow(self, other: "Model", share: float = 1.0) -> None:
        """Move the weights this share of the way to the other's."""
        theirs = other.exact.state_dict()
        for name, own in self.exact.state_dict().items():
            own.copy_(own.lerp(theirs[name], share) if own.is_floating_point() else theirs[name])
        self.refresh()

    @torch.no_grad()
    def with_targets(self, decisions: Decisions) -> Decisions:
        """With what the network's own losses need, and with its critic's values if it has one."""
        if self.working.hook("critic_value") and len(decisions):
            values = [
                self.working.call_hook("critic_value", self._forward(part, False)[2], part)
                for part in self._slices(decisions)
            ]
            decisions = decisions.add(values=torch.cat(values))
        return self.working.with_targets(decisions)

    def gradient(
        self,
        loss: Loss,
        batch: Decisions,
        update: Decisions,
        random: np.random.Generator,
        figures: Figures,
    ) -> Tensor:
        """Of the batch's mean loss and the network's own, as a flat vector."""
        total = torch.zeros(sum(weight.numel() for weight in self._weights), device=self.device)
        settings, value_weight = self._settings, getattr(self._settings, "value_weight", 1)

        def fresh() -> tuple[Positions, Tensor]:
            size = math.ceil(len(part) * (settings.guess_share if settings.trains == "all" else 1))
            drawn = (update or part).only()[random.integers(len(update or part), size=size)]
            return self._positions(drawn), drawn.held

        for part in self._slices(batch):
            losses = summed(*loss(part), part, figures)
            own = self.working.own_losses(self._shared, part, value_weight, fresh)
            total += flat_gradient(
                (losses + summed(*own, part, figures)) / len(batch), self._weights
            )
        self._shared = None
        return total

    def descend(self, gradient: Tensor, learning_rate: float) -> Tensor:
        """Returns the gradient's length. If that is not finite, the step must not be kept."""
        norm = clipped(gradient, self._settings.max_grad_norm)
        warmth = min(1.0, (self._optimizer.steps + 1) / _WARM_UP_STEPS)
        self._optimizer.step(gradient, learning_rate * warmth)
        self.refresh()
        return norm

    def unite(self) -> None:
        """All workers call this before one of them takes the `state`."""
        if "_optimizer" in vars(self):
            self._optimizer.unite()

    def state(self) -> dict[str, Any]:
        stepped = self._optimizer.state() if "_optimizer" in vars(self) else {}
        return as_arrays(
            prefixed("network", self.exact.state_dict()) | prefixed("optimizer", stepped)
        )

    def load_state(self, state: Mapping[str, Any]) -> None:
        """Raises ValueError if it is of another network or optimizer."""
        self.exact.load(subgroup(state, "network"))
        stepped = as_tensors(subgroup(state, "optimizer"))
        if stepped and not self._optimizer.load_state(stepped):
            raise ValueError("it has no optimizer state that fits this config")
        self.refresh()

    @torch.no_grad()
    def refresh(self) -> None:
        """Call this when `exact` has changed."""
        for stale in ("_in_numpy", "predictor"):
            vars(self).pop(stale, None)
        if self.working is not self.exact:
            torch._foreach_copy_(list(self.working.parameters()), list(self.exact.parameters()))

    @cached_property
    def predictor(self) -> Predictor:
        """It plays on the host, exactly as a checkpoint would."""
        return _numpy_twin(self.exact) or self.exact

    @cached_property
    def _in_numpy(self) -> NumpyNetwork | None:
        with_numpy = plays_with_numpy(self._config, self.working)
        return _numpy_twin(self.working) if with_numpy else None

    @cached_property
    def _optimizer(self) -> Soap:
        settings = self._settings
        return Soap(self.exact, settings.weight_decay, settings.optimizer == "soap", self._cluster)

    def _forward(self, decisions: Decisions, learning: bool) -> Output:
        if self.working.training != learning:  # Setting it walks every layer.
            self.working.train(learning)
        return self.working(self._positions(decisions))

    def _positions(self, decisions: Decisions) -> Positions:
        return Positions(decisions.views, decisions.choices, *self._limits)

    def _slices(self, decisions: Decisions) -> Iterator[Decisions]:
        most = _SLICE if self.device.type == "cpu" else _GPU_SLICE
        for start in range(0, len(decisions), most):
            yield decisions if len(decisions) <= most else decisions[start : start + most]


def _numpy_twin(network: Network) -> NumpyNetwork | None:
    if type(network) is not BuiltIn:  # Only torch can run a user's class.
        return None
    return NumpyNetwork(network.shape, network.sees_scores, as_arrays(network.state_dict()))


class ModelAgent(NetworkAgent):
    """A model as an agent, and as the `Predictor` of that agent."""

    def __init__(self, model: Model, sample: bool) -> None:
        self.model, self.alike = model, model.exact.alike
        super().__init__(self, sample)

    def predict(self, views: Rows, choices: Ints) -> tuple[Floats, Floats]:
        if self.model.exact.training:
            self.model.exact.eval()
        return self.model.predictor.predict(views, choices)

    def guess(self, views: Rows) -> Floats:
        return self.model.predictor.guess(views)
