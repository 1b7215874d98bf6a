"""`evaluate`: is this agent better than that one, and how?"""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from hearts_env import Rules
from hearts_env.agents.names import AgentSpec, Entrant, allowing, resolve
from hearts_env.records import save_records

from .duel import Duel, Schedule, sha256
from .games import GameChoice, trained_games
from .intervals import Estimate, Values, estimate, estimate_rate
from .request import as_list, cautions, make_schedule, progress_bar
from .result import BETTER, UNDECIDED, WORSE, Evaluation, Pair, Player, Style, seating_names
from .seatings import AGENT, OPPONENT


def evaluate(
    agent: "AgentSpec | Sequence[AgentSpec]",
    against: "AgentSpec | Sequence[AgentSpec]" = "heuristic",
    *,
    rules: Rules | str | None = None,
    variant: str | None = None,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    deals: int | None = None,
    matches: int | None = None,
    seats: int | None = None,
    seed: int = 0,
    allow: Collection[str] = (),
    save: str | os.PathLike[str] | None = None,
    purpose: str = "evaluation",
    progress: bool = False,
) -> Evaluation:
    """Play `agent` against `against` on duplicate deals (2,000 by default), or whole `matches`.

    A list on either side stands for several training runs: every pair plays the same deals, and
    the intervals cover the spread of the runs too. The game is the first checkpoint's own unless
    `rules`, `variant`, `players` or rule `options` say otherwise. `seats` gives the agent that
    many seats instead of half the table. `save` is a file for the records of all games.
    """
    with allowing(allow):
        agents = list(map(resolve, as_list("agent", agent)))
        opponents = list(map(resolve, as_list("against", against)))
    rules = GameChoice(rules, variant, players, options).rules_for([*agents, *opponents])
    schedule = make_schedule(rules, deals, matches, seats, seed, purpose)
    duels = [Duel(ours, theirs, schedule) for ours in agents for theirs in opponents]
    with progress_bar(len(duels) * schedule.deals, progress) as advance:
        if save is None:
            for duel in duels:
                duel.run(advance)
        else:
            save_records(save, (game for duel in duels for game in duel.play(advance, True)))
    return _summary(agents, opponents, duels, schedule)


def _summary(
    agents: list[Entrant], opponents: list[Entrant], duels: list[Duel], schedule: Schedule
) -> Evaluation:
    def by_source(values: list[Values]) -> tuple[Values, Values, Values]:
        """The means by deal, by the agent's run and by the opponent's run."""
        table = np.reshape(values, (len(agents), len(opponents), schedule.deals))
        return table.mean(axis=(0, 1)), table.mean(axis=(1, 2)), table.mean(axis=(0, 2))

    pair_margins = [duel.margins() for duel in duels]
    margins, *run_margins = by_source(pair_margins)
    margins.flags.writeable = False
    margin = estimate(margins, *run_margins)
    match_figures: dict[str, Any] = {}
    if schedule.matches:
        wins = by_source([duel.wins for duel in duels])
        win, equal = estimate_rate(*wins), float((schedule.seatings == AGENT).mean())
        place, sides = estimate(*by_source([duel.places for duel in duels])), schedule.rules.sides
        match_figures = {
            "matches": schedule.deals,
            **win.to_dict("win_rate", "win_low", "win_high"),
            "equal_win_rate": equal,
            "mean_place": place.mean,
            "place_low": max(place.low, 1.0),
            "place_high": min(place.high, float(sides)),
            "equal_place": (sides + 1) / 2,
        }
        verdict, more_needed = _verdict(win, equal, *wins)
    else:
        verdict, more_needed = _verdict(margin, 0.0, margins, *run_margins)

    totals = np.stack([duel.totals for duel in duels])
    return Evaluation(
        margin=margin.mean,
        low=margin.low,
        high=margin.high,
        margins=margins,
        deals=schedule.deals,
        hands=int(totals["hands"].sum()) // schedule.rules.players,
        verdict=verdict,
        more_needed=more_needed,
        agents=tuple(map(Player.of, agents)),
        opponents=tuple(map(Player.of, opponents)),
        pairs=tuple(
            Pair(duel.entrants[AGENT].name, duel.entrants[OPPONENT].name, *astuple(estimate(each)))
            for duel, each in zip(duels, pair_margins, strict=True)
        ),
        style=Style.of(totals[:, AGENT]),
        opponent_style=Style.of(totals[:, OPPONENT]),
        rules=schedule.rules,
        seed=schedule.seed,
        purpose=schedule.purpose,
        seatings=seating_names(schedule),
        notes=(*cautions([*agents, *opponents], schedule.rules), *_scope(agents, opponents)),
        **match_figures,
    )


def _verdict(
    found: Estimate, equal: float, samples: Values, *run_means: Values
) -> tuple[str, int | None]:
    """The verdict, and how many more samples would decide it if the lead stayed as it is."""
    if not found.low - 1e-12 <= equal <= found.high + 1e-12:
        return BETTER if found.mean > equal else WORSE, None
    if len(samples) < 2:
        return UNDECIDED, None
    # More deals shrink only their own part of the interval, not the part that runs add.
    reach = (found.mean - found.low) if found.mean > equal else (found.high - found.mean)
    from_runs = estimate(np.zeros(2), *run_means).high
    room = (found.mean - equal) ** 2 - from_runs**2
    if room <= 1e-18:
        return UNDECIDED, None
    more = max(1, math.ceil(len(samples) * ((reach**2 - from_runs**2) / room - 1)))
    unit = 10 ** max(0, len(str(more)) - 2)
    return UNDECIDED, math.ceil(more / unit) * unit


def _scope(agents: list[Entrant], opponents: list[Entrant]) -> list[str]:
    """What the verdict is not about."""
    notes = []
    lone = [
        side[0].name for side in (agents, opponents) if len(side) == 1 and trained_games(side[0])
    ]
    if lone:
        subject = "these two checkpoints" if len(lone) == 2 else f"the checkpoint {lone[0]}"
        notes.append(
            f"The verdict is about {subject} only. Training seeds differ by more than deals do: "
            "to judge a way of training, give several runs a side."
        )
    for side in (agents, opponents):
        identities = [sha256(one) or (id(one) if one.outside else one.name) for one in side]
        if len(set(identities)) < len(side):
            notes.append("One agent counts as several runs, so the interval is too narrow.")
    return notes
