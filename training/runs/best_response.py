"""`exploit`: find a response to one frozen agent, to see how much can be won from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from hearts_env import Rules
from hearts_env.agents.names import AgentSpec, Entrant, resolve, split_options
from hearts_env.agents.trained import CheckpointAgent
from hearts_env.checks import whole_number
from hearts_env.errors import InputError
from hearts_env.files.textfile import AnyPath
from hearts_env.policy.lookahead import MAX_DEALS

from ..config import Config, ConfigSource, Overrides, load_config
from ..config.loading import override_keys
from ..errors import needing_packages
from ..evaluation import Evaluation, evaluate
from ..evaluation.entries import cautions, sha256
from ..evaluation.terms import Terms
from ..exact import Exploitability, GameTree
from ..run_folder import unused_name

_STEPS = 10**9  # Of the progress bar.
_LOWER_BOUND = (
    "This margin is a lower bound on how exploitable the agent is: "
    "a longer search for a response may find more."
)


@dataclass(frozen=True)
class Exploitation:
    """`evaluation` has the response in one seat, or team, and the frozen agent in all the rest.

    `untrained` is the same for the response's `init`, on the same deals. It never takes the
    response's place, since the better of two figures would be too high on average.
    """

    run: Path | None  # None for a response that looks ahead.
    hands: int  # What the response was trained for.
    init: str | None  # And what it started from.
    evaluation: Evaluation
    lookahead: int | None = None
    untrained: Evaluation | None = None

    @property
    def margin(self) -> float:
        return self.evaluation.margin

    def to_dict(self) -> dict[str, Any]:
        response: dict[str, Any] = {"run": self.run and str(self.run)}
        response |= {"hands": self.hands, "init": self.init}
        if self.lookahead:
            response["lookahead"] = self.lookahead
        if self.untrained:
            figures = self.untrained.to_dict()
            response["untrained"] = {key: figures[key] for key in ("margin", "low", "high")}
        return self.evaluation.to_dict() | {"response": response}


def exploit(
    agent: AgentSpec,
    overrides: Overrides = (),
    *,
    config: ConfigSource = "exploit",
    exact: bool = False,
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
) -> Exploitation | Exploitability:
    """Train a best response to the agent of this name, and judge it on deals that it never saw.

    `config` and `overrides` set the training, as for `train`. With `lookahead`, nothing is trained:
    the response tries its cards on that many guessed deals, with the agent's own network in every
    seat. With `exact`, the true best response is worked out over the whole of a small game. The
    rest is as for `evaluate`.
    """
    method = "exact" if exact else None if lookahead is None else "lookahead"
    if method and (overrides or config != "exploit" or out is not None):
        raise InputError(f"{method} trains nothing, so give it no config, key=value or out")
    terms = Terms(rules, variant, players, options, deals=deals, seats=1, seed=seed)
    terms = replace(terms, workers=workers, progress=progress)
    if exact:
        if (lookahead, deals, workers) != (None, None, 1):
            raise InputError(
                "exact walks every deal in one process, so give it no lookahead, deals or workers"
            )
        return _exactly(resolve(agent, allow), terms)
    if not isinstance(agent, str | Path):
        raise InputError("exploit takes an agent's name, such as module:name, to note in its run")
    settings = Config() if method else load_config(config, overrides)
    allowed = settings.allowing(allow)
    target = resolve(agent, allowed)
    game = _game(settings, terms, target)
    terms.schedule(game)  # Refuse a bad request before the training.
    judge = partial(
        evaluate, rules=game, deals=deals, seats=1, seed=seed, workers=workers, progress=progress
    )
    notes = (*cautions([target], game), _LOWER_BOUND)
    if lookahead is not None:
        lookahead = whole_number("lookahead", lookahead, 1, MAX_DEALS)
        found = judge(resolve(_looking_ahead(target, lookahead), allowed), target)
        return Exploitation(None, 0, target.name, replace(found, notes=notes), lookahead)

    aimed = _aimed(settings, override_keys(overrides), target, game)
    with needing_packages():
        from .trainer import train
    run = train(aimed, out=out or unused_name("exploit"), allow=allow, progress=progress)
    response = resolve(run, allowed)
    found = replace(judge(response, target), notes=notes)
    if not settings.init:
        return Exploitation(run, response.agent.hands, None, found)
    init = resolve(settings.init, allowed)
    return Exploitation(run, response.agent.hands, init.name, found, untrained=judge(init, target))


def _exactly(target: Entrant, terms: Terms) -> Exploitability:
    tree = GameTree(terms.rules_for([target]))
    with terms.progress_bar(_STEPS) as advance:
        found = tree.exploitability(target, lambda share: advance(round(share * _STEPS)))
    margins = tuple(found.tolist())
    notes = tuple(cautions([target], tree.rules))
    return Exploitability(target.name, sha256(target), tree.rules, tree.deals, margins, notes)


def _game(settings: Config, terms: Terms, target: Entrant) -> Rules:
    if not settings.model_fields_set & {"game", "games"}:
        return terms.rules_for([target])
    if terms.rules is None and terms.variant is None:
        return terms.on_top_of(settings.rules[0])
    if (game := terms.rules_for([target])) != settings.rules[0]:
        raise InputError(
            f"the config's game is {settings.rules[0]}, and {game} is given beside it: give one"
        )
    return game


def _aimed(settings: Config, typed: list[str], target: Entrant, game: Rules) -> Config:
    """The config with the target in every other seat. It may not ask for anything else."""
    aims: dict[str, Any] = {"opponents": {"current": 0, "agents": [target.name]}}
    aims["stranger_share"] = 0
    if "stranger_share" not in typed:  # A config such as `strong` has them for another purpose.
        settings = load_config(settings, {"stranger_share": 0})
    if settings.monitor.deals:
        aims |= {"monitor.against": target.name, "monitor.seats": 1}
    if "objective" not in settings.model_fields_set:  # A response is judged by points.
        settings = load_config(settings, {"objective": "hand"})
    aimed = load_config(settings, aims | {"game": game.to_dict()})
    refused = ["games"] * (len(settings.rules) > 1)
    for key in aims:
        asked, usual, needed = map(attrgetter(key), (settings, Config(), aimed))
        is_typed = any(f"{word}.".startswith(f"{key}.") for word in typed)
        if asked != needed and (asked != usual or is_typed):
            refused.append(key)
    if refused:
        raise InputError(
            f"exploit plays one game against one agent, so it sets {' and '.join(refused)} itself: "
            "leave that out"
        )
    return aimed


def _looking_ahead(target: Entrant, deals: int) -> str:
    if target.users_code or not isinstance(target.agent, CheckpointAgent):
        raise InputError(
            f"looking ahead needs the agent's network, and {target.name} is no checkpoint: "
            "leave out lookahead, to train a response"
        )
    name, given = split_options(target.name)
    kept = "".join(f",objective={value}" for key, value in given.items() if key == "objective")
    return f"{name}{kept},lookahead={deals}"
