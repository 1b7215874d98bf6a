"""`exploit`: find a response to one frozen agent, to see how much can be won from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hearts_env import Rules
from hearts_env.agents.names import Entrant, resolve, split_options
from hearts_env.checks import whole_number
from hearts_env.errors import InputError
from hearts_env.files.textfile import AnyPath

from ..config import Config, ConfigSource, Overrides, load_config
from ..config.schema import Monitor, Opponents
from ..errors import needing_packages, note
from ..evaluation import Evaluation, evaluate
from ..evaluation.games import GameChoice
from ..evaluation.request import Effort, cautions, make_schedule
from ..policy.agent import CheckpointAgent
from ..policy.lookahead import MAX_DEALS
from ..run_folder import unused_name

_LOWER_BOUND = (
    "This margin is a lower bound on how exploitable the agent is: "
    "a longer search for a response may find more."
)


@dataclass(frozen=True)
class Exploitation:
    """`evaluation` has the response in one seat, or team, and the frozen agent in all the rest."""

    run: Path | None  # None for a response that looks ahead.
    hands: int  # What the response was trained for.
    init: str | None  # And what it started from.
    evaluation: Evaluation
    lookahead: int | None = None

    def to_dict(self) -> dict[str, Any]:
        response = {"run": self.run and str(self.run), "hands": self.hands, "init": self.init}
        thinking = {"lookahead": self.lookahead} if self.lookahead else {}
        return self.evaluation.to_dict() | {"response": response | thinking}


def exploit(
    agent: AnyPath,
    overrides: Overrides = (),
    *,
    config: ConfigSource = "exploit",
    lookahead: int | None = None,
    rules: Rules | str | None = None,
    variant: str | None = None,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    deals: int | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    allow: Collection[str] = (),
    workers: int = 1,
    progress: bool = False,
) -> Exploitation:
    """Train a best response to the agent of this name, and judge it on deals that it never saw.

    `config` and `overrides` set the training, as for `train`. With `lookahead`, nothing is trained:
    the response tries its cards on that many guessed deals, with the agent's own network in every
    seat. The rest is as for `evaluate`.
    """
    if not isinstance(agent, str | Path):
        raise InputError("exploit takes an agent's name, such as module:name, to note in its run")
    if lookahead is not None and (overrides or config != "exploit" or out is not None):
        raise InputError("lookahead trains nothing, so give it no config, key=value or out")
    settings = load_config(config, overrides) if lookahead is None else Config()
    allowed = settings.allowing(allow)
    target = resolve(agent, allowed)
    if settings.model_fields_set & {"game", "games"} and rules is None and variant is None:
        rules = settings.rules[0]
    elif settings.model_fields_set & {"game", "games"}:
        note("The config's game is not used, since the game is given beside it.")
    game = GameChoice(rules, variant, players, options).rules_for([target])
    make_schedule(game, deals, None, 1, seed)  # Refuse a bad request before the training.
    Effort(workers)
    if lookahead is None:
        with needing_packages():
            from .trainer import train
        out = unused_name("exploit") if out is None else out
        run = train(
            settings, _aimed(settings, target, game), out=out, allow=allow, progress=progress
        )
        response = resolve(run, allowed)
        hands, init = response.agent.hands, settings.init
    else:
        lookahead = whole_number("lookahead", lookahead, 1, MAX_DEALS)
        response = resolve(_looking_ahead(target, lookahead), allowed)
        run, hands, init = None, 0, target.name
    found = evaluate(
        response,
        target,
        rules=game,
        deals=deals,
        seats=1,
        seed=seed,
        workers=workers,
        progress=progress,
    )
    found = replace(found, notes=(*cautions([target], game), _LOWER_BOUND))
    return Exploitation(run, hands, init, found, lookahead)


def _aimed(settings: Config, target: Entrant, game: Rules) -> dict[str, Any]:
    """The overrides that put the target in every other seat."""
    unused = {
        "games": len(settings.rules) > 1,
        "opponents": settings.opponents != Opponents(),
        "monitor.against": settings.monitor.against != Monitor().against,
        "monitor.seats": settings.monitor.seats not in (None, 1),
    }
    if keys := [key for key in unused if unused[key]]:
        note(f"exploit plays one game against one agent, so it sets {' and '.join(keys)} itself.")
    return {
        "game": game.to_dict(),
        "opponents": {"current": 0, "agents": [target.name]},
        "monitor.against": target.name,
        "monitor.seats": 1,
    }


def _looking_ahead(target: Entrant, deals: int) -> str:
    if target.outside or not isinstance(target.agent, CheckpointAgent):
        raise InputError(
            f"looking ahead needs the agent's network, and {target.name} is no checkpoint: "
            "leave out lookahead, to train a response"
        )
    name, given = split_options(target.name)
    kept = "".join(f",objective={value}" for key, value in given.items() if key == "objective")
    return f"{name}{kept},lookahead={deals}"
