"""`evaluate`: is this agent better than that one, and how?"""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import astuple
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from hearts_env import InputError, iter_records
from hearts_env.agents.names import AgentSpec, Entrant
from hearts_env.files.atomic import replacing_text
from hearts_env.rules.options import MAX_MATCH_HANDS

from .arena import play_duels
from .duel import Duel, Outcome
from .entries import cautions, enter, listed, sha256, trained_games, training_seed
from .intervals import Values, estimate, estimate_rate, verdict_on
from .result import Evaluation, Identity, Pair, Style, seating_names
from .terms import AGENT, OPPONENT, Schedule, Terms


def evaluate(
    agent: "AgentSpec | Sequence[AgentSpec]",
    against: "AgentSpec | Sequence[AgentSpec]" = "heuristic",
    *,
    save: str | os.PathLike[str] | None = None,
    force: bool = False,
    **keywords: Any,
) -> Evaluation:
    """Play `agent` against `against` on duplicate deals (2,000 by default), or whole `matches`.

    A list on either side, or a pattern such as "runs/a*", stands for several training runs: every
    pair plays the same deals, and the intervals cover the spread of the seeds too. The game is the
    first checkpoint's own unless `rules`, `variant`, `players` or rule `options` say otherwise.
    The other keywords are those of `Terms`: `seats`, `seed`, `allow`, `workers` and `progress`.
    `save` is a file for the records of all games. Without `force`, it replaces only records.
    """
    terms, path = Terms(**keywords), None if save is None else _records_path(save, force)
    sides = listed("agent", agent), listed("against", against)
    agents, opponents = ([enter(spec, terms.allow) for spec in side] for side in sides)
    schedule = terms.schedule(terms.rules_for([*agents, *opponents]))
    duels = [Duel(ours, theirs, schedule, bool(path)) for ours in agents for theirs in opponents]
    with replacing_text(path) if path else nullcontext() as records:
        outcomes = play_duels(duels, terms, records=records)
    return judge(agents, opponents, list(outcomes.values()), schedule)


def _records_path(save: str | os.PathLike[str], force: bool) -> Path:
    """Absolute, since an agent may change the working folder."""
    path = Path(save).expanduser().absolute()
    if not force and os.path.isfile(path):  # noqa: PTH113 - never raises
        try:
            next(iter_records(path), None)
        except InputError:
            raise InputError(
                f"{save} holds something else than game records: save the games in another file, "
                "such as games.jsonl, or replace this one with --force"
            ) from None
    return path


def judge(
    agents: Sequence[Entrant],
    opponents: Sequence[Entrant],
    outcomes: Sequence[Outcome],
    schedule: Schedule,
) -> Evaluation:
    """`outcomes` has the first agent against each opponent, then the second, and so on."""
    shape = len(agents), len(opponents), schedule.deals
    by_pair = np.reshape([outcome.margins for outcome in outcomes], shape)
    ours, theirs = _by_seed(agents, by_pair), _by_seed(opponents, by_pair.swapaxes(0, 1))

    def by_source(values: Any) -> tuple[Values, Values, Values]:
        """The means by deal, by the agent's seed and by the opponent's seed."""
        table = np.reshape(values, shape)
        table = np.stack([table[runs].mean(axis=0) for runs in ours])
        table = np.stack([table[:, runs].mean(axis=1) for runs in theirs], axis=1)
        return table.mean(axis=(0, 1)), table.mean(axis=(1, 2)), table.mean(axis=(0, 2))

    margins, *seed_margins = by_source(by_pair)
    margins.flags.writeable = False
    margin = estimate(margins, *seed_margins)
    notes = [
        *cautions([*agents, *opponents], schedule.rules),
        *_scope(agents, opponents, ours, theirs),
    ]
    match_figures: dict[str, Any] = {}
    if schedule.matches:
        wins = by_source([outcome.wins for outcome in outcomes])
        win, equal = estimate_rate(*wins), float((schedule.seatings == AGENT).mean())
        place = estimate(*by_source([outcome.places for outcome in outcomes]))
        match_figures = {
            "matches": schedule.deals,
            **win.to_dict("win_rate", "win_low", "win_high"),
            "equal_win_rate": equal,
            "mean_place": place.mean,
            "place_low": max(place.low, 1.0),
            "place_high": min(place.high, float(schedule.rules.sides)),
            "equal_place": (schedule.rules.sides + 1) / 2,
        }
        verdict, more_needed = verdict_on(win, equal, *wins)
    else:
        verdict, more_needed = verdict_on(margin, 0.0, margins, *seed_margins)
    if cut_off := sum(outcome.cut_off for outcome in outcomes):
        notes.append(
            f"{cut_off:,} of the {by_pair.size * len(schedule.seatings):,} matches played were cut "
            f"off after {MAX_MATCH_HANDS:,} hands. Nobody won them: each counts as a tie among all "
            "sides. Their hands still count in the margin."
        )

    totals = np.stack([outcome.totals for outcome in outcomes])
    return Evaluation(
        margin=margin.mean,
        low=margin.low,
        high=margin.high,
        margins=margins,
        deals=schedule.deals,
        hands=int(totals["hands"].sum()) // schedule.rules.players,
        verdict=verdict,
        more_needed=more_needed,
        agents=tuple(map(Identity.of, agents)),
        opponents=tuple(map(Identity.of, opponents)),
        pairs=tuple(
            Pair(agent.name, opponent.name, *astuple(estimate(outcome.margins)))
            for (agent, opponent), outcome in zip(product(agents, opponents), outcomes, strict=True)
        ),
        style=Style.of(totals[:, AGENT]),
        opponent_style=Style.of(totals[:, OPPONENT]),
        rules=schedule.rules,
        seed=schedule.seed,
        purpose=schedule.purpose,
        seatings=seating_names(schedule),
        notes=tuple(notes),
        seeds=(len(ours), len(theirs)),
        **match_figures,
    )


def _by_seed(side: Sequence[Entrant], margins: Values) -> list[list[int]]:
    """The positions of each training seed's runs. An agent given twice is one seed too."""
    seeds: dict[object, list[int]] = {}
    for position, entrant in enumerate(side):
        seed = training_seed(entrant)
        key = (entrant.name, margins[position].tobytes()) if seed is None else seed
        seeds.setdefault(key, []).append(position)
    return list(seeds.values())


def _scope(
    agents: Sequence[Entrant], opponents: Sequence[Entrant], *seeds: list[list[int]]
) -> list[str]:
    notes, lone = [], []
    for side, by_seed in zip((agents, opponents), seeds, strict=True):
        if len(by_seed) == 1 and trained_games(side[0]):
            lone += [entrant.name for entrant in side]
        for first, *repeats in ([side[position] for position in runs] for runs in by_seed):
            if repeats:
                seed, names = training_seed(first), ", ".join(e.name for e in (first, *repeats))
                alike = "are one agent" if seed is None else f"were all trained with seed {seed}"
                notes.append(
                    f"{names} {alike}, so they count as one run. Counted apart, they would make "
                    "the interval too narrow."
                )
    if lone:
        many = "these two checkpoints" if len(lone) == 2 else "these checkpoints"
        notes.append(
            f"The verdict is about {many if lone[1:] else f'the checkpoint {lone[0]}'} only. "
            "Training seeds differ by more than deals do: to judge a way of training, give "
            "several runs a side."
        )
    if len(agents) + len(opponents) > 2:
        hashes = set(map(sha256, opponents)) - {None}
        both = [agent.name for agent in agents if sha256(agent) in hashes]
        if both:
            notes.append(f"On both sides, which pulls the margin towards 0: {', '.join(both)}.")
    return notes
