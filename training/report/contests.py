"""The games that a report plays: against the reference, within each run, and between runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from hearts_env.agents.names import Entrant

from ..evaluation import Evaluation, Ranking
from ..evaluation.arena import play_duels
from ..evaluation.duel import Duel, Outcome
from ..evaluation.entries import cautions, training_seed
from ..evaluation.head_to_head import judge
from ..evaluation.ranking import ranking_of
from ..evaluation.terms import Terms
from .curves import Curve, Strength
from .runs import Group, Run, spread

MAX_RUNGS = 6  # A round robin grows with the square.


@dataclass(frozen=True)
class Ladder:
    """A round robin of one run's checkpoints."""

    group: Group
    run: Run
    hands: dict[str, int]  # What each was trained for, by its name in `ranking`, oldest first.
    ranking: Ranking


@dataclass(frozen=True)
class Comparison:
    """The last checkpoints of one setting, head to head with those of an earlier one."""

    ours: Strength
    theirs: Strength
    result: Evaluation


class Contest:
    """The runs of one game. Give the outcomes of its `duels` to `settle`, then read the results."""

    def __init__(self, groups: Sequence[Group], reference: Entrant, terms: Terms) -> None:
        schedule = terms.schedule(groups[0].rules)
        self.groups, self.reference, self.schedule = groups, reference, schedule
        self.notes = cautions([reference], schedule.rules)
        self.strengths: list[Strength] = []
        self.comparisons: list[Comparison] = []
        self.ladders: list[Ladder] = []
        self.finals: Ranking | None = None  # Of the last checkpoints, by the runs' names.

        saved = {run: run.checkpoints for g in groups for run in g.runs if run.checkpoints}
        self._lasts = {run: replace(saved[run][-1], name=run.name) for run in saved}
        self._rungs = {run: spread(saved[run], MAX_RUNGS) for run in saved}
        self._curves = {run: [Duel(e, reference, schedule) for e in saved[run]] for run in saved}
        self._ladders = {run: self._round_robin(self._rungs[run]) for run in saved}
        self._finals = self._round_robin(list(self._lasts.values()))

    @property
    def duels(self) -> list[Duel]:
        lists = (*self._curves.values(), *self._ladders.values(), self._finals)
        return [duel for duels in lists for duel in duels]

    def settle(self, outcomes: Mapping[Duel, Outcome]) -> None:
        def ranking(duels: Sequence[Duel]) -> Ranking:
            return ranking_of({duel: outcomes[duel] for duel in duels}, self.schedule)

        for group in self.groups:
            runs = [run for run in group.runs if run in self._lasts]
            if runs:
                self.strengths.append(self._strength(group, runs, outcomes))
            for run in runs:
                if self._ladders[run]:
                    hands = {rung.name: rung.agent.hands for rung in self._rungs[run]}
                    self.ladders.append(Ladder(group, run, hands, ranking(self._ladders[run])))
        if self._finals:
            self.finals = ranking(self._finals)
        met = {(duel.agent.name, duel.opponent.name): outcomes[duel] for duel in self._finals}
        for theirs, ours in combinations(self.strengths, 2):
            sides = [[self._lasts[curve.run] for curve in side.curves] for side in (ours, theirs)]
            played = [met[one.name, other.name] for one, other in product(*sides)]
            result = judge(sides[0], sides[1], played, self.schedule)
            self.comparisons.append(Comparison(ours, theirs, result))

    def _round_robin(self, entrants: Sequence[Entrant]) -> list[Duel]:
        return [Duel(later, earlier, self.schedule) for earlier, later in combinations(entrants, 2)]

    def _strength(
        self, group: Group, runs: list[Run], outcomes: Mapping[Duel, Outcome]
    ) -> Strength:
        curves = [
            Curve(
                run,
                training_seed(self._lasts[run]),
                np.array([duel.agent.agent.hands for duel in self._curves[run]]),
                np.array([outcomes[duel].margins for duel in self._curves[run]]),
            )
            for run in runs
        ]
        lasts, played = (
            [self._lasts[r] for r in runs],
            [outcomes[self._curves[r][-1]] for r in runs],
        )
        return Strength(group, curves, judge(lasts, [self.reference], played, self.schedule))


def play_contests(
    games: Sequence[Sequence[Group]], reference: Entrant, terms: Terms
) -> list[Contest]:
    contests = [Contest(groups, reference, terms) for groups in games]
    outcomes = play_duels([duel for contest in contests for duel in contest.duels], terms)
    for contest in contests:
        contest.settle(outcomes)
    return contests
