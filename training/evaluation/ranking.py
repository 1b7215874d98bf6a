"""`rank`: many agents in a round robin, or each against one opponent, all on the same deals."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from hearts_env import InputError, Rules
from hearts_env.agents.names import AgentSpec, Entrant, allowing, resolve

from .duel import Duel, Schedule, sha256
from .field import Field, with_checkpoints
from .games import GameChoice
from .intervals import Values, estimate
from .ratings import cycles, ratings
from .request import as_list, cautions, make_schedule, progress_bar
from .result import Pair, Player, Style, seating_names
from .standings import Ranking, Standing

MAX_AGENTS = 1000


def rank(
    agents: "AgentSpec | Sequence[AgentSpec]",
    against: "AgentSpec | None" = None,
    *,
    checkpoints: bool = False,
    rules: Rules | str | None = None,
    variant: str | None = None,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    deals: int | None = None,
    seats: int | None = None,
    seed: int = 0,
    allow: Collection[str] = (),
    keep_going: bool = False,
    move_seconds: float | None = None,
    start_seconds: float = 30.0,
    progress: bool = False,
) -> Ranking:
    """Rate `agents` by a round robin, or by each one's margin over `against`.

    A run folder stands for all its kept checkpoints if it is the only agent, or with
    `checkpoints`. The game is chosen as in `evaluate`, with any rule `options` on top.

    With `keep_going` or `move_seconds` (default 10), each agent named by `module:name` runs in a
    process of its own, which is no sandbox, and has `start_seconds` to load. With `keep_going`,
    one that fails gets a row with the reason, and its games count for nobody.
    """
    specs = as_list("agents", agents)
    if checkpoints or len(specs) == 1:
        specs = [each for spec in specs for each in with_checkpoints(spec)]
    if len(specs) > MAX_AGENTS:
        raise InputError(f"at most {MAX_AGENTS:,} agents can be ranked, not {len(specs):,}")
    if against is None and len(specs) < 2:
        raise InputError(
            "a round robin needs two agents, or a run with two checkpoints; "
            "to score one agent, name an opponent with --against"
        )
    if against is None and seats is not None:
        raise InputError("seats needs --against: a round robin treats both of a pair alike")

    field = Field(keep_going, move_seconds, start_seconds)
    with allowing(allow):
        for spec in specs:
            field.add(spec)
        opponent = None if against is None else resolve(against)
    entrants = [*field.entrants.values(), *([opponent] if opponent else [])]
    rules = GameChoice(rules, variant, players, options).rules_for(entrants)
    schedule = make_schedule(rules, deals, None, seats, seed)
    try:
        meetings = _play(field, opponent, schedule, progress)
    finally:
        field.stop()
    return _summary(field, opponent, meetings, schedule, cautions(entrants, rules))


@dataclass(frozen=True)
class _Meeting:
    """What is kept of a duel."""

    names: tuple[str, str]
    margins: Values
    totals: np.ndarray


def _play(
    field: Field, opponent: Entrant | None, schedule: Schedule, shown: bool
) -> list[_Meeting]:
    pairs, meetings = list(combinations(field.entrants.values(), 2)), []
    if opponent:  # Under a name that none of the field has, lest its failure be put on one of them.
        opponent = replace(opponent, name=field.unused(opponent.name))
        pairs = [(entrant, opponent) for entrant in field.entrants.values()]
    with progress_bar(len(pairs) * schedule.deals, shown) as advance:
        for first, second in pairs:
            if first.name in field.failures or second.name in field.failures:
                advance(schedule.deals)
                continue
            with field.excusing():
                field.start(schedule.rules, first, second)
                duel = Duel(first, second, schedule)
                duel.run(advance)
                meetings.append(_Meeting((first.name, second.name), duel.margins(), duel.totals))
            if opponent:
                field.stop(first.name)
    return [meeting for meeting in meetings if field.failures.keys().isdisjoint(meeting.names)]


def _summary(
    field: Field,
    opponent: Entrant | None,
    meetings: list[_Meeting],
    schedule: Schedule,
    notes: list[str],
) -> Ranking:
    totals = defaultdict(list)
    for meeting in meetings:
        for name, sums in zip(meeting.names, meeting.totals, strict=True):
            totals[name].append(sums)
    if opponent:
        rated = {meeting.names[0]: estimate(meeting.margins) for meeting in meetings}
    else:
        rated = ratings(list(field.entrants), {each.names: each.margins for each in meetings})
    order = sorted(rated, key=lambda name: -rated[name].mean)
    standings = [
        Standing(
            name,
            sha256(field.entrants[name]),
            place=1 + sum(other.mean > rated[name].mean + 1e-9 for other in rated.values()),
            rating=rated[name],
            style=Style.of(np.stack(totals[name])),
        )
        for name in order
    ]
    for name in field.entrants.keys() - rated.keys():
        standings.append(Standing(name, sha256(field.entrants[name])))
        notes.append(f"{name} has no rating, because all of its opponents failed.")
    standings += [Standing(name, failure=reason) for name, reason in field.failures.items()]
    pairs = tuple(
        Pair(
            each.names[0],
            opponent.name if opponent else each.names[1],
            *astuple(estimate(each.margins)),
        )
        for each in meetings
    )
    return Ranking(
        standings=tuple(standings),
        pairs=pairs,
        cycles=() if opponent else cycles(order, pairs),
        against=Player.of(opponent) if opponent else None,
        deals=schedule.deals,
        rules=schedule.rules,
        seed=schedule.seed,
        seatings=seating_names(schedule),
        notes=tuple(notes),
    )
