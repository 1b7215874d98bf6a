"""Opponents that choose on the run's device, so that a GPU need not wait for the host."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from hearts_env.agents.builtin import HeuristicAgent
from hearts_env.agents.stranger import StrangerAgent, add_styles
from hearts_env.agents.trained import CheckpointAgent
from hearts_env.policy.choosing import ALIKE_SEPARATE
from hearts_env.policy.networks.in_numpy import NumpyNetwork

from ..decisions import Decisions
from ..networks.factory import build_network
from ..tensors import run
from . import kernels
from .model import Model, ModelAgent


class Nearby(NamedTuple):
    """It plays the candidate with the highest of its logits, or else a `sample` of them."""

    logits: Callable[[Decisions], Tensor]
    alike: int
    sample: bool


def as_nearby(agent: ModelAgent) -> Nearby:
    return Nearby(lambda turns: agent.model.predict(turns)[0], agent.alike, agent.sample)


def nearby(agent: object, learner: Model) -> Nearby | None:
    """A built-in agent or a checkpoint on the learner's GPU, unless only the host can run it."""
    if learner.device.type == "cpu":
        return None
    if type(agent) is HeuristicAgent:
        return Nearby(_heuristic_logits, ALIKE_SEPARATE, sample=False)
    if type(agent) is StrangerAgent and (basis := nearby(agent.basis, learner)):

        def in_style(turns: Decisions) -> Tensor:
            logits = basis.logits(turns)
            run(add_styles, turns.views, turns.choices, logits)
            return logits

        return Nearby(in_style, basis.alike, sample=True)
    if type(agent) is not CheckpointAgent or agent.lookahead:
        return None
    if not isinstance(agent.network, NumpyNetwork):  # It has a class of its own.
        return None
    network = build_network(agent.network.shape, agent.network.sees_scores)
    network.load(agent.checkpoint.group("network"))
    return as_nearby(learner.beside(network).agent(agent.sample))


def _heuristic_logits(turns: Decisions) -> Tensor:
    logits = turns.views.new_zeros(len(turns), 52, dtype=torch.float32)
    run(kernels.mark_heuristic_card, turns.views, logits)
    return logits
