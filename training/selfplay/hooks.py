"""A user's own loss and critic: the only parts of a network that see the hidden cards."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearts_env.core.layout import Floats
from hearts_env.errors import InputError, brief
from hearts_env.game.views import masks_of

from ..networks.in_torch import Network, Positions
from .decisions import Decisions
from .model import Model, in_slices


@torch.no_grad()
def critic_values(network: Network, decisions: Decisions) -> Floats:
    """The critic's values, which replace the network's own among the decisions' columns."""
    values = [
        _call(network, "critic_value", network.eval()(Positions(part.views, part.choices))[2], part)
        for part in in_slices(decisions)
    ]
    return np.concatenate([part.cpu().numpy() for part in values])


def own_losses(model: Model, batch: Decisions, value_weight: float) -> Tensor | float:
    """What the hooks add to the loss of each decision, once the model has been called on them."""
    network, terms = model.working, []
    if network.hook("extra_loss"):
        terms.append(_call(network, "extra_loss", model.shared, batch))
    if network.hook("critic_value"):
        if "returns" not in vars(batch):
            raise InputError("critic_value learns from returns, and this algorithm works out none")
        errors = _call(network, "critic_value", model.shared, batch) - batch.returns
        terms.append(value_weight * errors.square())
    return sum(terms)


def _call(network: Network, name: str, shared: Any, decisions: Decisions) -> Tensor:
    hook, size = network.hook(name), len(decisions)
    assert hook
    result = hook(shared, network.array(masks_of(decisions.hands().ravel())).view(size, -1, 52))
    shapes = [(size,), (size, 1), *[()] * (name == "extra_loss")]
    if not isinstance(result, Tensor) or result.shape not in shapes:
        found = tuple(result.shape) if isinstance(result, Tensor) else brief(result)
        raise InputError(
            f"your network's {name} must return a tensor of shape (n,); "
            f"for n = {size} it returned {found}"
        )
    return result.float().flatten()
