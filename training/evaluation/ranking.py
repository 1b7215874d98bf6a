"""`rank`: many agents in a round robin, or each against one opponent, all on the same deals."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import combinations, pairwise
from pathlib import PurePath
from typing import Any

import numpy as np

from hearts_env import InputError
from hearts_env.agents.names import AgentSpec, Entrant

from .arena import play_duels
from .duel import Duel, Outcome
from .entries import Field, cautions, enter, listed, sha256, with_checkpoints
from .intervals import MIN_SAMPLES, Estimate, Values, estimate, verdict_on
from .result import Difference, Identity, Pair, Ranking, Standing, Style, seating_names
from .terms import Schedule, Terms

MAX_AGENTS = 1000
_MAX_ALL_COMPARED = 100  # Of more agents, each is compared only with the next.


def rank(
    agents: "AgentSpec | Sequence[AgentSpec]",
    against: "AgentSpec | Sequence[AgentSpec] | None" = None,
    *,
    checkpoints: bool = False,
    keep_going: bool = False,
    move_seconds: float | None = None,
    start_seconds: float = 30.0,
    **keywords: Any,
) -> Ranking:
    """Rate `agents` by a round robin, or by each one's margin over `against`.

    A run folder stands for all its kept checkpoints if it is the only agent, or with
    `checkpoints`. Patterns and the other keywords are as in `evaluate`.

    With `keep_going` or `move_seconds` (default 10), users' agents are timed, and have
    `start_seconds` to load. With `keep_going`, one that fails gets a row with the reason, and its
    games count for nobody. Several bare `.py` files are taken for submissions, which implies it.
    """
    terms, specs = Terms(**keywords), listed("agents", agents)
    named = agents if isinstance(agents, list | tuple) else [agents]
    opponents = [] if against is None else listed("against", against)
    if terms.matches is not None:
        raise InputError("rank plays single deals: to play matches, use evaluate")
    if len(opponents) > 1:
        raise InputError("rank takes one --against: everyone meets the same opponent")
    if checkpoints or len(specs) == 1:
        specs = [each for spec in specs for each in with_checkpoints(spec)]
    if len(specs) > MAX_AGENTS:
        raise InputError(f"at most {MAX_AGENTS:,} agents can be ranked, not {len(specs):,}")
    if against is None and len(specs) < 2:
        raise InputError(
            "a round robin needs two agents, or a run with two checkpoints; "
            "to score one agent, name an opponent with --against"
        )
    if against is None and terms.seats is not None:
        raise InputError("seats needs --against: a round robin treats both of a pair alike")

    scripts = sum(isinstance(spec, str | PurePath) and str(spec).endswith(".py") for spec in specs)
    field = Field(keep_going or scripts > 1, move_seconds, start_seconds)
    for spec in specs:
        expanded = isinstance(spec, str) and spec not in named
        field.add(spec, terms.allow, kept=expanded and ".safetensors" in spec)
    opponent = enter(opponents[0], terms.allow) if opponents else None
    entrants = [*field.entrants.values(), *([opponent] if opponent else [])]
    schedule = terms.schedule(terms.rules_for(entrants))
    pairs = list(combinations(field.entrants.values(), 2))
    if opponent:  # Under a name that none of the field has, lest its failure be put on one of them.
        renamed = replace(opponent, name=field.unused(opponent.name))
        pairs = [(entrant, renamed) for entrant in field.entrants.values()]
    outcomes = play_duels([Duel(*pair, schedule) for pair in pairs], terms, field)
    found = ranking_of(outcomes, schedule, opponent)
    notes, rated = cautions(entrants, schedule.rules), {row.name for row in found.standings}
    unrated = [Standing(name, sha256(e)) for name, e in field.entrants.items() if name not in rated]
    notes += [
        f"{row.name} has no rating, because none of its opponents is left." for row in unrated
    ]
    failed = [Standing(name, failure=reason) for name, reason in field.failures.items()]
    return replace(found, standings=(*found.standings, *unrated, *failed), notes=tuple(notes))


def ranking_of(
    outcomes: Mapping[Duel, Outcome], schedule: Schedule, opponent: Entrant | None = None
) -> Ranking:
    """From a whole round robin, or from everyone's duel with `opponent`."""
    entrants = {entrant.name: entrant for duel in outcomes for entrant in duel.entrants}
    totals, margins = defaultdict(list), {}
    for duel, outcome in outcomes.items():
        margins[duel.agent.name, duel.opponent.name] = outcome.margins
        for entrant, sums in zip(duel.entrants, outcome.totals, strict=True):
            totals[entrant.name].append(sums)
    over_opponent = {name: by_deal for (name, _), by_deal in margins.items() if opponent}
    rated = {name: estimate(by_deal) for name, by_deal in over_opponent.items()}
    rated = rated or ratings(margins)
    order = sorted(rated, key=lambda name: -rated[name].mean)
    standings = [
        Standing(
            name,
            sha256(entrants[name]),
            place=1 + sum(other.mean > rated[name].mean + 1e-9 for other in rated.values()),
            rating=rated[name],
            style=Style.of(np.stack(totals[name])),
        )
        for name in order
    ]
    pairs = tuple(
        Pair(name, opponent.name if opponent else other, *astuple(estimate(by_deal)))
        for (name, other), by_deal in margins.items()
    )
    return Ranking(
        standings=tuple(standings),
        pairs=pairs,
        cycles=() if opponent or schedule.deals < MIN_SAMPLES else cycles(order, pairs),
        differences=_differences(order, over_opponent) if opponent else (),
        against=Identity.of(opponent) if opponent else None,
        deals=schedule.deals,
        rules=schedule.rules,
        seed=schedule.seed,
        seatings=seating_names(schedule),
        notes=(),
    )


def _differences(order: Sequence[str], margins: Mapping[str, Values]) -> tuple[Difference, ...]:
    """The luck that two agents share on a deal drops out of the difference of their margins."""
    found = []
    for one, other in pairwise(order) if len(order) > _MAX_ALL_COMPARED else combinations(order, 2):
        by_deal = margins[one] - margins[other]
        lead = estimate(by_deal)
        verdict, _ = verdict_on(lead, 0.0, by_deal)
        found.append(Difference(one, other, lead.mean, lead.low, lead.high, verdict))
    return tuple(found)


def ratings(margins: Mapping[tuple[str, str], Values]) -> dict[str, Estimate]:
    """The ratings, averaging 0, whose differences fit all pairs' margins best by least squares.

    When every pair has met, that is each agent's mean margin over the field, itself included.
    Rating each deal by itself gives intervals that allow for the pairs' common cards.
    """
    totals: dict[str, Values] = {}
    for (agent, opponent), by_deal in margins.items():
        totals[agent] = totals.get(agent, 0) + by_deal
        totals[opponent] = totals.get(opponent, 0) - by_deal
    return {name: estimate(total / len(totals)) for name, total in totals.items()}


def cycles(names: Sequence[str], pairs: Iterable[Pair]) -> tuple[tuple[str, ...], ...]:
    """The shortest cycle of clear wins through each agent that is in one."""
    beaten: dict[str, list[str]] = {name: [] for name in names}
    for pair in pairs:
        for side in (pair, pair.mirrored()):
            if side.low > 0:
                beaten[side.agent].append(side.against)
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for name in names:
        if cycle := _shortest_cycle(name, beaten):
            found.setdefault(frozenset(cycle), cycle)
    return tuple(found.values())


def _shortest_cycle(first: str, beaten: Mapping[str, list[str]]) -> tuple[str, ...]:
    paths: deque[tuple[str, ...]] = deque([(first,)])
    reached = {first}
    while paths:
        path = paths.popleft()
        for loser in beaten[path[-1]]:
            if loser == first:
                return path
            if loser not in reached:
                reached.add(loser)
                paths.append((*path, loser))
    return ()
