"""`benchmark`: one score, from fixed deals against a fixed suite. docs/benchmark.md has the why.

Papers cite the protocol, so its game, seats, opponents, seeds, deals and weights never change.
"""

import hashlib
import os
import shlex
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hearts_env import Rules
from hearts_env.agents.imports import module_file
from hearts_env.agents.names import AgentSpec, Entrant, is_command, names_code, split_options
from hearts_env.checks import one_of, split_reference

from .arena import play_duels
from .duel import Duel
from .entries import cautions, enter, sha256
from .head_to_head import judge
from .intervals import Estimate, estimate_sum
from .result import Evaluation, Identity, Style, header
from .terms import AGENT, Terms


class Opponent(NamedTuple):
    name: str
    group: str
    seed: int  # Each has deals of its own, so that the margins are independent.
    deals: int


PROTOCOL = "hearts-benchmark-v1"
RULES = Rules("hearts", 4)
SUITE = (
    Opponent("pretrained-v1", "strong", 7_100_001, 4000),
    Opponent("pretrained-v2", "strong", 7_100_002, 4000),
    Opponent("heuristic-v0", "strangers", 7_100_003, 4000),
    Opponent("shooter-v0", "strangers", 7_100_004, 4000),
    Opponent("search-v0", "strangers", 7_100_005, 1000),
)
SIZES = {"full": 4000, "small": 25}  # The most deals against one opponent.


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """`score` is the mean of the `strong` and the `strangers` margin, from `low` to `high`."""

    score: float
    low: float
    high: float
    strong: Estimate
    strangers: Estimate
    against: dict[str, Evaluation]  # By the opponent's name.
    style: Style  # The agent's, over all its hands.
    agent: Identity
    protocol: str = PROTOCOL
    size: str
    command: str | None  # That repeats it. An agent that was given as an object has none.
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. The same request always gives the same ones."""
        opponents = [
            asdict(each.opponents[0])
            | {"group": group, "seed": each.seed, "deals": each.deals}
            | Estimate(each.margin, each.low, each.high).to_dict("margin")
            for (_, group, *_), each in zip(SUITE, self.against.values(), strict=True)
        ]
        return {
            **header("hearts-benchmark"),
            "protocol": self.protocol,
            "size": self.size,
            "agent": asdict(self.agent),
            "command": self.command,
            **Estimate(self.score, self.low, self.high).to_dict("score"),
            "strong": self.strong.to_dict("margin"),
            "strangers": self.strangers.to_dict("margin"),
            "opponents": opponents,
            "style": self.style.to_dict(timing=False),
            "rules": RULES.to_dict(),
            "notes": list(self.notes),
        }


def benchmark(
    agent: AgentSpec,
    *,
    size: str = "full",
    allow: Collection[str] = (),
    workers: int | None = None,
    progress: bool = False,
) -> Benchmark:
    """Score one agent by the fixed protocol. The size "small" is for slow agents.

    By default a named agent plays on all cores. An object, which may hold a GPU, gets one.
    """
    from loky import cpu_count

    size, is_named = one_of("size", size, SIZES), isinstance(agent, str | os.PathLike)
    usual_workers = cpu_count() if is_named else 1
    terms = _Terms(
        seats=1, workers=usual_workers if workers is None else workers, progress=progress
    )
    entrant, duels = enter(agent, allow), []
    identity = Identity(str(entrant.name), sha256(entrant) or _hash_of_code(agent))
    for name, _, seed, deals in SUITE:
        schedule = replace(terms, seed=seed, deals=min(deals, SIZES[size])).schedule(RULES)
        duels.append(Duel(entrant, enter(name), schedule))
    outcomes = play_duels(duels, terms)
    against = {
        duel.opponent.name: judge([entrant], [duel.opponent], [outcome], duel.schedule)
        for duel, outcome in outcomes.items()
    }
    score = _mean_of(against, "strong", "strangers")
    return Benchmark(
        score=score.mean,
        low=score.low,
        high=score.high,
        strong=_mean_of(against, "strong"),
        strangers=_mean_of(against, "strangers"),
        against=against,
        style=Style.of(np.stack([outcome.totals[AGENT] for outcome in outcomes.values()])),
        agent=identity,
        size=size,
        command=_command(agent, entrant, size, allow) if is_named else None,
        notes=tuple(cautions([entrant], RULES)),
    )


def _mean_of(against: dict[str, Evaluation], *groups: str) -> Estimate:
    """The groups count alike, and so do the opponents within each."""
    parts = []
    for group in groups:
        names = [opponent.name for opponent in SUITE if opponent.group == group]
        parts += [against[name].margins / (len(groups) * len(names)) for name in names]
    return estimate_sum(parts)


def _hash_of_code(agent: AgentSpec) -> str | None:
    """Of the Python file that a name points to."""
    if not isinstance(agent, str) or is_command(agent) or not names_code(agent):
        return None
    name = split_options(agent)[0]
    source = (split_reference(name) or [name])[0]
    file = Path(source).expanduser() if source.endswith(".py") else module_file(source)
    return hashlib.sha256(file.read_bytes()).hexdigest() if file else None


def _command(agent: AgentSpec, entrant: Entrant, size: str, allow: Collection[str]) -> str:
    words = ["hearts", "benchmark", str(agent) if is_command(agent) else entrant.name]
    for module in [allow] if isinstance(allow, str) else allow:
        words += ["--allow", os.fspath(module)]
    return shlex.join([*words, "--size", size])


class _Terms(Terms):
    @contextmanager
    def progress_bar(self, total: int) -> Iterator[Callable[[int], None]]:
        """A slow agent takes hours, so a log gets a line for each tenth in place of the bar."""
        played = 0

        def log(hands: int) -> None:
            nonlocal played
            played += hands
            if 10 * played // total > 10 * (played - hands) // total:
                print(f"Played {played:,} of {total:,} hands.", file=sys.stderr)

        with super().progress_bar(total) as advance:
            yield log if self.progress and not sys.stderr.isatty() else advance
