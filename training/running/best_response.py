"""`exploit`: train against one frozen agent, to see how much can be won from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hearts_env import Rules
from hearts_env.agents.names import resolve
from hearts_env.errors import InputError
from hearts_env.textfile import AnyPath

from ..config import ConfigSource, Overrides, load_config
from ..config.schema import Monitor, Opponents
from ..errors import note
from ..evaluation import Evaluation, evaluate
from ..evaluation.games import GameChoice
from ..evaluation.request import make_schedule
from ..runs import unused_name
from .job import allowed_modules
from .trainer import train

_LOWER_BOUND = (
    "This margin is a lower bound on how exploitable the agent is: "
    "a longer search for a response may find more."
)


@dataclass(frozen=True)
class Exploitation:
    """`evaluation` has the response in one seat, or team, and the frozen agent in all the rest."""

    run: Path
    hands: int  # What the response was trained for.
    init: str | None  # And what it started from.
    evaluation: Evaluation

    def to_dict(self) -> dict[str, Any]:
        response = {"run": str(self.run), "hands": self.hands, "init": self.init}
        return self.evaluation.to_dict() | {"response": response}


def exploit(
    agent: AnyPath,
    overrides: Overrides = (),
    *,
    config: ConfigSource = "exploit",
    rules: Rules | str | None = None,
    variant: str | None = None,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    deals: int | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    allow: Collection[str] = (),
    progress: bool = False,
) -> Exploitation:
    """Train a best response to the agent of this name, and judge it on deals that it never saw.

    `config` and `overrides` set the training, as for `train`. The rest is as for `evaluate`.
    """
    if not isinstance(agent, str | Path):
        raise InputError("exploit takes an agent's name, such as module:name, to note in its run")
    settings = load_config(config, overrides)
    target = resolve(agent, allowed_modules(settings, allow))
    given = settings.model_fields_set
    named_game = settings.rules[0] if given & {"game", "games"} and variant is None else None
    unused = {
        "game": "game" in given and (variant or rules),
        "games": len(settings.rules) > 1 or ("games" in given and (variant or rules)),
        "opponents": settings.opponents != Opponents(),
        "monitor.against": settings.monitor.against != Monitor().against,
        "monitor.seats": settings.monitor.seats not in (None, 1),
    }
    if keys := [key for key in unused if unused[key]]:
        note(f"exploit sets these keys itself, for one game against one agent: {', '.join(keys)}.")
    game = GameChoice(rules or named_game, variant, players, options).rules_for([target])
    make_schedule(game, deals, None, 1, seed)  # Refuse a bad request before the training.
    aimed = {
        "game": game.to_dict(),
        "opponents": {"current": 0, "agents": [target.name]},
        "monitor.against": target.name,
        "monitor.seats": 1,
    }
    out = unused_name("exploit") if out is None else out
    run = train(settings, aimed, out=out, allow=allow, progress=progress)
    response = resolve(run, allowed_modules(settings, allow))
    found = evaluate(
        response, target, rules=game, deals=deals, seats=1, seed=seed, progress=progress
    )
    found = replace(found, notes=(_LOWER_BOUND,))
    return Exploitation(run, response.agent.hands, settings.init, found)
