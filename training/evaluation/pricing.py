"""What each legal card would cost, in points, against the best one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hearts_env import Game, SeatView, Views
from hearts_env.agents.names import AgentSpec, resolve
from hearts_env.agents.trained import CheckpointAgent, rows_to_act
from hearts_env.checks import checked_seed, whole_number
from hearts_env.core.chance import root_key
from hearts_env.errors import InputError
from hearts_env.game.views import masks_of, rows_of
from hearts_env.policy.choosing import ALIKE_LOWEST, alike_cards, candidates
from hearts_env.policy.lookahead import MAX_DEALS, Lookahead
from hearts_env.policy.others import Others
from hearts_env.policy.values import for_points, in_points

from .intervals import student_quantile


@dataclass(frozen=True)
class Price:
    """One choice: the legal `cards` that would play alike, lowest first.

    `probability` is the policy's, for all of them together. `cost` is the margin in points that the
    choice is expected to lose against the best, and `error` half the width of its 95% interval.
    """

    cards: tuple[int, ...]
    probability: float
    cost: float
    error: float


def prices(
    view: SeatView,
    agent: AgentSpec = "pretrained",
    *,
    deals: int = 64,
    seed: int = 0,
    allow: Collection[str] = (),
) -> tuple[Price, ...]:
    """The price of each choice, cheapest first, from trying it on `deals` guessed deals.

    `agent` is a checkpoint, which guesses the deals and plays every seat for the hand's points.
    """
    return prices_batch(Views.of(view), agent, deals=deals, seed=seed, allow=allow)[0]


def prices_batch(
    views: Views,
    agent: AgentSpec = "pretrained",
    *,
    deals: int = 64,
    seed: int = 0,
    allow: Collection[str] = (),
) -> list[tuple[Price, ...]]:
    """`prices` for each of many views, which is quicker than asking one by one."""
    deals, key = whole_number("deals", deals, 2, MAX_DEALS), root_key(checked_seed(seed), "prices")
    entrant, rows = resolve(agent, allow), rows_to_act(views)
    if not isinstance(judge := entrant.agent, CheckpointAgent):
        raise InputError(f"prices need a checkpoint, such as pretrained; {entrant.name} is none")
    chances = judge.assess_batch(views)[0]
    choices = candidates(rows, ALIKE_LOWEST)
    found: list[tuple[Price, ...]] = [(Price(view.legal, 1.0, 0.0, 0.0),) for view in views]
    open_ = np.flatnonzero(choices & (choices - 1))
    for part in np.array_split(open_, len(open_) * deals // 4096 + 1):
        if not len(part):
            continue
        level, lookahead = views[part], _among_its_kind(judge)
        rows_of(level)[:] = for_points(rows_of(level))
        logits = np.log(judge.assess_batch(level)[0] + 1e-30)
        owners, cards = np.nonzero(masks_of(choices[part]))
        returns = lookahead.returns(level, owners, cards, np.arange(deals), np.full(len(part), key))
        for owner, index in enumerate(part.tolist()):
            own = owners == owner
            groups = [alike_cards(rows["legal"][index], choices[index], c) for c in cards[own]]
            masks = masks_of(np.array(groups)).astype(bool)
            policy = np.log(masks @ np.exp(logits[owner]))
            best = lookahead.merits(returns[own].mean(axis=1), policy, deals).argmax()
            losses = in_points(returns[own][best] - returns[own], rows[index : index + 1])
            costs, errors = _with_errors(losses)
            order = np.lexsort((np.arange(len(costs)) != best, costs))
            found[index] = tuple(
                Price(
                    tuple(np.flatnonzero(masks[choice]).tolist()),
                    float(chances[index] @ masks[choice]),
                    float(costs[choice]),
                    float(errors[choice]),
                )
                for choice in order
            )
    return found


def cost_against(
    view: SeatView,
    cards: Sequence[int],
    rival: Sequence[int],
    agent: CheckpointAgent,
    deals: int,
    seed: int,
) -> tuple[float, float]:
    """The cost and error of one card, or one whole pass, against another that is given.

    The best of several noisy prices is flattered. These deals are not those of `prices`, so they
    can check what it found.
    """
    before = []
    for *first, _ in (cards, rival):
        game = Game.sample(view, 0)
        for card in first:
            game.play(card)
        before.append(game.view())
    views = Views.of(*before) if view.passing else Views.of(view)
    rows_of(views)[:] = for_points(rows_of(views))
    owners, keys = np.array([0, len(views) - 1]), np.full(len(views), root_key(seed, "check"))
    own, other = _among_its_kind(agent).returns(
        views, owners, np.array([cards[-1], rival[-1]]), np.arange(deals), keys
    )
    cost, error = _with_errors(in_points(other - own, rows_of(views)[:1]))
    return float(cost), float(error)


def _among_its_kind(agent: CheckpointAgent) -> Lookahead:
    return Lookahead(agent.network, Others(agent.network))


def _with_errors(losses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The last axis is over deals."""
    deals = losses.shape[-1]
    errors = student_quantile(deals - 1) * losses.std(axis=-1, ddof=1) / np.sqrt(deals)
    return np.maximum(losses.mean(axis=-1), 0), errors
