"""A user's own loss and critic: the only parts of a network that see the hidden cards."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearts_env.core.layout import Floats, Ints
from hearts_env.errors import InputError, brief
from hearts_env.game.views import masks_of

from ..config.method import PpoConfig
from ..networks.in_torch import Network
from .ppo import Targets
from .rollout import Decisions

_SLICE = 4096


@torch.no_grad()
def critic_values(network: Network, decisions: Decisions) -> Floats:
    """The critic's values, which replace the network's own in the advantages."""
    values = np.empty(len(decisions), np.float32)
    for start in range(0, len(decisions), _SLICE):
        part = np.arange(start, min(start + _SLICE, len(decisions)))
        shared = network(decisions.positions(part))[2]
        values[part] = _call(network, "critic_value", shared, decisions, part).cpu().numpy()
    return values


def own_losses(
    network: Network, shared: Any, decisions: Decisions, part: Ints, wanted: Targets, ppo: PpoConfig
) -> Tensor | float:
    """What the hooks add to the loss of the decisions `part`."""
    terms = []
    if network.hook("extra_loss"):
        terms.append(_call(network, "extra_loss", shared, decisions, part))
    if network.hook("critic_value"):
        errors = _call(network, "critic_value", shared, decisions, part) - wanted.returns
        terms.append(ppo.value_weight * errors.square())
    return sum((term * ppo.decision_share / wanted.keep_chances).mean() for term in terms)


def _call(network: Network, name: str, shared: Any, decisions: Decisions, part: Ints) -> Tensor:
    hook, size = network.hook(name), len(part)
    assert hook
    result = hook(shared, network.array(masks_of(decisions.hands(part).ravel())).view(size, -1, 52))
    shapes = [(size,), (size, 1), *[()] * (name == "extra_loss")]
    if not isinstance(result, Tensor) or result.shape not in shapes:
        found = tuple(result.shape) if isinstance(result, Tensor) else brief(result)
        raise InputError(
            f"your network's {name} must return a tensor of shape (n,); "
            f"for n = {size} it returned {found}"
        )
    return result.float().flatten()
