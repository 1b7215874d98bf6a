"""The chance that an agent plays each card, for the agents of which that can be known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hearts_env import AgentError, InputError, Views
from hearts_env.agents.builtin import HeuristicAgent, RandomAgent, SearchAgent
from hearts_env.agents.entrant import Entrant, blaming, legal_choice
from hearts_env.agents.stranger import StrangerAgent
from hearts_env.agents.trained import CheckpointAgent, NetworkAgent
from hearts_env.game.views import masks_of, rows_of
from hearts_env.policy.choosing import candidates, cards_to_play

Chances: TypeAlias = NDArray[np.float64]
_ROUNDING = 1e-4  # How far from 1 a sum of chances in float32 may be.


@dataclass(frozen=True)
class KnownPolicy:
    chances: Callable[[Views], Chances]  # `[view, 52]`
    same_in_every_seat: bool  # Whether it surely plays alike when the whole table is rotated.


def known_policy(entrant: Entrant) -> KnownPolicy:
    """Raises InputError if the agent's chances cannot be known."""
    agent, kind = entrant.agent, type(entrant.agent)  # A subclass may play in any way.
    if kind is RandomAgent:
        return KnownPolicy(_even_chances, True)
    if kind is HeuristicAgent:
        return KnownPolicy(lambda views: _surely(agent.act_batch(views, _no_seeds(views))), True)
    if isinstance(agent, NetworkAgent) and not getattr(agent, "lookahead", 0):
        shape = getattr(agent.network, "shape", None)
        return KnownPolicy(partial(_network_chances, agent), bool(shape and not shape.torch_class))
    if entrant.stateless and hasattr(agent, "chances"):
        return KnownPolicy(partial(_stated_chances, entrant), False)
    if entrant.stateless and getattr(agent, "deterministic", False):
        return KnownPolicy(partial(_sure_cards, entrant), False)
    if kind in (SearchAgent, CheckpointAgent, StrangerAgent):
        raise InputError(
            f"{entrant.name} chooses its card from randomly drawn deals or styles, so its chances "
            "cannot be known: leave out exact, for a lower bound"
        )
    doubt = "draw its cards at random" if entrant.stateless else "remember what it has seen"
    raise InputError(
        f"{entrant.name} may {doubt}, so its chances cannot be known. If its card depends only on "
        "the view, give its class `stateless = True` and `deterministic = True`. If it draws at "
        "random, give it `stateless = True` and a method `chances(views)`"
    )


def _no_seeds(views: Views) -> NDArray[np.int64]:
    return np.zeros(len(views), np.int64)


def _surely(cards: Any) -> Chances:
    return np.eye(52)[cards]


def _even_chances(views: Views) -> Chances:
    legal = views.masks()
    return legal / legal.sum(axis=1, keepdims=True)


def _network_chances(agent: NetworkAgent, views: Views) -> Chances:
    """A candidate's chance goes whole to the one card that the agent would play for it."""
    if not agent.sample:
        return _surely(agent.act_batch(views, _no_seeds(views)))
    rows, alike = rows_of(views), agent.network.alike
    choices = candidates(rows, alike)
    row, candidate = np.divmod(np.flatnonzero(masks_of(choices).view(bool)), 52)
    logits = np.zeros((len(rows), 52), np.float32)
    if len(undecided := np.flatnonzero(choices & (choices - 1))):
        logits[undecided] = agent.network.predict(rows.take(undecided), choices[undecided])[0]
    scores = logits[row, candidate].astype(np.float64)
    if not np.isfinite(scores).all():
        raise InputError("the network's logits are not finite numbers, so it has no policy")
    firsts = np.flatnonzero(np.diff(row, prepend=-1))
    weights = np.exp(scores - np.maximum.reduceat(scores, firsts)[row])
    chances = np.zeros((len(rows), 52))
    cards = cards_to_play(rows.take(row), choices[row], candidate, alike)
    chances[row, cards] = weights / np.add.reduceat(weights, firsts)[row]
    return chances


def _sure_cards(entrant: Entrant, views: Views) -> Chances:
    agent = entrant.agent
    with blaming(entrant.name):
        cards = list(
            agent.act_batch(views, _no_seeds(views)) if entrant.batched else map(agent.act, views)
        )
    if len(cards) != len(views):
        raise AgentError(entrant.name, f"gave {len(cards)} cards for {len(views)} views")
    return _surely([legal_choice(entrant.name, *pair) for pair in zip(views, cards, strict=True)])


def _stated_chances(entrant: Entrant, views: Views) -> Chances:
    legal = views.masks()
    with blaming(entrant.name):
        chances = np.array(entrant.agent.chances(views), np.float64)
    if chances.shape != legal.shape:
        raise AgentError(entrant.name, f"gave chances of shape {chances.shape}, not {legal.shape}")
    totals = chances.sum(axis=1, keepdims=True)
    if not ((chances >= 0).all() and (abs(totals - 1) < _ROUNDING).all()):
        raise AgentError(entrant.name, "gave chances that are below 0, or do not sum to 1")
    if chances[legal == 0].any():
        raise AgentError(entrant.name, "gave a chance to a card that it may not play")
    return chances / totals
