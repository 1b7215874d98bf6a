"""The weights that a worker trains: their precision, their optimizer, and keeping them in step."""

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from hearts_env.errors import InputError

from ..config import Config
from ..networks.factory import build_network
from ..networks.in_torch import as_tensors
from ..policy.checkpoint import Checkpoint, prefixed
from .hardware import choose_device, choose_precision
from .optimizer import Soap

if TYPE_CHECKING:
    from ..runs.cluster import Cluster

_WARM_UP_STEPS = 10


class Model:
    """`working` plays and computes gradients, in low precision if that is faster than `exact`."""

    def __init__(self, config: Config, cluster: "Cluster") -> None:
        self._ppo, self._cluster = config.ppo, cluster
        self.device = choose_device(config.device, cluster.local_rank)
        torch.manual_seed(config.seed)
        self.exact = build_network(config.network, config.objective == "match").to(self.device)
        self._freeze(config.ppo.trains)
        self.working = self.exact
        if choose_precision(config, self.device) == torch.bfloat16:
            self.working = copy.deepcopy(self.exact).bfloat16()
        self._weights = [weight for weight in self.working.parameters() if weight.requires_grad]
        self._optimizer = Soap(self.exact, self._ppo.weight_decay, self._ppo.optimizer == "soap")

    def _freeze(self, trains: str) -> None:
        if trains == "guess" and not self.exact.guesses:
            raise InputError("ppo.trains=guess needs a network that guesses: kind play-reader")
        if trains != "all" and self.exact.guesses:
            for name, weight in self.exact.named_parameters():
                weight.requires_grad &= name.startswith("guess") == (trains == "guess")

    def seed(self, seed: int) -> None:
        """For a network that draws, as dropout does. `torch.manual_seed` is far slower."""
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed_all(seed)

    def gradient(self, losses: Iterable[Tensor]) -> Tensor:
        """The gradient of the losses' sum, as a flat vector. Each loss is freed before the next."""
        total = torch.zeros(sum(weight.numel() for weight in self._weights), device=self.device)
        for loss in losses:
            parts = torch.autograd.grad(
                loss, self._weights, allow_unused=True, materialize_grads=True
            )
            total += torch.cat([part.flatten() for part in parts])
        return total

    def step(self, summed_gradient: Tensor, learning_rate: float) -> bool:
        """Step along the workers' mean gradient; False, with no step, if it is not finite."""
        workers = self._cluster.size
        norm = float(summed_gradient.norm()) / workers
        if not np.isfinite(norm):
            return False
        summed_gradient /= workers * max(1.0, norm / self._ppo.max_grad_norm)
        warmth = min(1.0, (self._optimizer.steps + 1) / _WARM_UP_STEPS)
        self._optimizer.step(summed_gradient, learning_rate * warmth)
        self._refresh_working()
        return True

    def follow_leader(self) -> None:
        """Unlike processors round differently, and would otherwise drift apart."""
        self._cluster.copy_from_leader(self.exact.state_dict().values())
        self._refresh_working()

    def state(self) -> dict[str, Tensor]:
        network, optimizer = self.exact.state_dict(), self._optimizer.state()
        return prefixed("network", network) | prefixed("optimizer", optimizer)

    def load(self, checkpoint: Checkpoint, resuming: bool) -> None:
        with checkpoint.fitting() as weights:
            (self.exact.load if resuming else self.exact.start_from)(weights)
        if resuming and not self._optimizer.load_state(as_tensors(checkpoint.group("optimizer"))):
            raise InputError(f"{checkpoint.source} has no optimizer state that fits this config")
        if not resuming and checkpoint.metadata.objective == "hand":
            self.exact.forget_scores()
        self._refresh_working()

    @torch.no_grad()
    def _refresh_working(self) -> None:
        if self.working is not self.exact:
            for low, exact in zip(self.working.parameters(), self.exact.parameters(), strict=True):
                low.copy_(exact)
