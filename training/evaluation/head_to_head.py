"""`evaluate`: is this agent better than that one, and how?"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hearts_env import InputError, Rules
from hearts_env.agents.names import AgentSpec, allowing
from hearts_env.files.atomic import replacing_text

from ..run_folder import CONFIG, METRICS
from .arena import play_duels
from .duel import Duel
from .entries import enter, listed
from .games import GameChoice
from .request import Effort, make_schedule
from .result import Evaluation
from .verdicts import judge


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
    workers: int = 1,
    progress: bool = False,
) -> Evaluation:
    """Play `agent` against `against` on duplicate deals (2,000 by default), or whole `matches`.

    A list on either side, or a pattern such as "runs/a*", stands for several training runs: every
    pair plays the same deals, and the intervals cover the spread of the seeds too. The game is the
    first checkpoint's own unless `rules`, `variant`, `players` or rule `options` say otherwise.
    `seats` gives the agent that many seats instead of half the table. `save` is a file for the
    records of all games. Any number of `workers`, which are processes, gives the same figures.
    """
    effort, path = Effort(workers, progress), None if save is None else _records_path(save)
    sides = listed("agent", agent), listed("against", against)
    with allowing(allow):
        agents, opponents = (list(map(enter, side)) for side in sides)
    rules = GameChoice(rules, variant, players, options).rules_for([*agents, *opponents])
    schedule = make_schedule(rules, deals, matches, seats, seed, purpose)
    duels = [Duel(ours, theirs, schedule, bool(path)) for ours in agents for theirs in opponents]
    with replacing_text(path) if path else nullcontext() as records:
        outcomes = play_duels(duels, effort, records=records)
    return judge(agents, opponents, list(outcomes.values()), schedule)


def _records_path(save: str | os.PathLike[str]) -> Path:
    """Absolute, since an agent may change the working folder, and never a file of lasting worth."""
    path = Path(save).expanduser().absolute()
    if os.path.isfile(path):  # noqa: PTH113 - never raises
        real = path.resolve()
        with real.open("rb") as file:
            is_checkpoint = file.read(9)[5:] == b"\0\0\0{"  # The end of its header's length.
        of_a_run = real.name in (CONFIG, METRICS) and real.with_name(CONFIG).exists()
        if is_checkpoint or of_a_run or real.suffix.lower() in (".safetensors", ".py"):
            kind = (
                "part of a run" if of_a_run else "code" if real.suffix == ".py" else "a checkpoint"
            )
            raise InputError(
                f"{save} is {kind}: save the games in another file, such as games.jsonl"
            )
    return path
