"""What is wrong with a config, in the user's terms: bad values, and keys that have no effect."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from hearts_env.errors import InputError, RulesError, brief, suggest

from .algorithm import ALGORITHMS, Settings, algorithm_class
from .layers import Draft, value_at
from .schema import Config
from .yaml_text import KeyPath, dotted

MATCH_KEYS = ("match_share", "match_points", "match_after")
_SIZES = "network.width network.depth network.card_width network.gated network.guess_width"
_TAKE_AUTO = ("workers", "hands_per_update", "keep")

Checked = TypeVar("Checked", bound=BaseModel)


class IdleKeyError(InputError):
    """The key at `path` has no effect in this run, though it may in others of a sweep."""

    def __init__(self, message: str, path: KeyPath = ()) -> None:
        super().__init__(message)
        self.path = path


def validated(kind: type[Checked], values: Any, draft: Draft, at: KeyPath = ()) -> Checked:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems: dict[KeyPath, str] = {}
        for problem in error.errors():
            path, message = _describe(problem, values, kind, at)
            problems.setdefault(path, draft.refusal(path, message))
        raise InputError("\n".join(list(problems.values())[:5])) from None


def _describe(problem: Any, value: Any, kind: type[BaseModel], at: KeyPath) -> tuple[KeyPath, str]:
    """The key and the message for a problem in `value`, which is a `kind` at this key."""
    path = at
    for part in problem["loc"]:  # It may end in labels of pydantic's own.
        keys = range(len(value)) if isinstance(value, list) else value
        if not isinstance(keys, dict | range) or part not in keys:
            break
        path, value = (*path, str(part)), value[part]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, RulesError) and isinstance(value, dict) and cause.option in value:
        path = (*path, cause.option)

    if path == ("extends",):
        return path, "only a config file can extend another; name this one in its place"
    if problem["type"] == "extra_forbidden":
        return path, f"unknown key: {_nearest_key(path, known_keys(kind, at))}"
    if problem["type"] == "missing":
        return path, f"{problem['loc'][-1]} is missing"
    if cause is not None:
        return path, str(cause)
    return path, f"{_expectation(problem, path)}, not {brief(problem['input'])}"


def known_keys(model: type[BaseModel] = Config, path: KeyPath = ()) -> Iterable[KeyPath]:
    for name, field in model.model_fields.items():
        if (key := (*path, field.alias or name)) != ("settings",):
            yield key
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from known_keys(kind, key)


def _expectation(problem: Any, path: KeyPath) -> str:
    if path == ("device",):
        return "should be cpu, cuda, cuda:N or auto"
    if problem["type"] in ("model_type", "dict_type"):
        return "should be a section of key: value lines"
    return problem["msg"].removeprefix("Input ") + " or auto" * (path[-1] in _TAKE_AUTO)


def _nearest_key(path: KeyPath, own: Iterable[KeyPath]) -> str:
    section, word = [part for part in path[:-1] if not part.isdigit()], path[-1]
    keys = [*own, *known_keys(), *known_keys(Settings, ("ppo",)), *((name,) for name in ALGORITHMS)]
    keys += [("game", "variant"), ("game", "players"), ("extends",)]
    for key in keys:
        if key[-1] == word:  # The right key in the wrong section.
            return f"did you mean {dotted(key)!r}?"
    return suggest(word, list(dict.fromkeys(key[-1] for key in keys if list(key[:-1]) == section)))


def refuse_idle_keys(config: Config, draft: Draft, other_sections: Iterable[str]) -> None:
    """A key of the user's must have an effect, unless a later layer switches its subject off."""
    for section in sorted(filter(draft.is_users, other_sections)):
        layer = draft.layer(section)
        # A file may hold the settings of several algorithms, if the chosen one is among them.
        among_them = layer < draft.top and layer <= draft.layer(config.section)
        if layer >= draft.layer("algorithm") and not among_them:
            message = f"has no effect with algorithm={config.algorithm}, whose keys are under "
            raise InputError(draft.refusal((section,), f"{message}{config.section}"))
    values = config.to_dict()
    for keys, causes, reason in _idleness(config):
        since = max(draft.layer(*cause.split(".")) for cause in causes.split())
        for path in (tuple(key.split(".")) for key in keys.split()):
            if draft.is_users(*path) and draft.layer(*path) >= since:
                if value_at(values, path) != _default(config, path):
                    raise IdleKeyError(draft.refusal(path, f"has no effect {reason}"), path)


def _default(config: Config, path: KeyPath) -> Any:
    if path[0] == config.section:
        return algorithm_class(config.algorithm).Settings.model_fields[path[1]].default
    return value_at(Config().to_dict(), path)


def _idleness(config: Config) -> Iterator[tuple[str, str, str]]:
    """Keys that have no effect, the keys that make it so, and the reason."""
    network, own = config.network, config.section
    if config.objective == "hand":
        yield " ".join(MATCH_KEYS), "objective", "without objective=match"
    if not config.stranger_share:
        yield "stranger_after", "stranger_share", "while stranger_share is 0"
    if not config.opponents.snapshots:
        keys = "opponents.snapshot_every opponents.keep_snapshots"
        yield keys, "opponents.snapshots", "while opponents.snapshots is 0"
    if not config.monitor.deals:
        often = "" if config.monitor.exact else "monitor.every_updates"
        yield f"monitor.against monitor.seats {often}", "monitor.deals", "while monitor.deals is 0"
    if not config.checkpoint.keep:
        yield "checkpoint.every_hands", "checkpoint.keep", "while checkpoint.keep is 0"
    if config.settings["hands_per_update"] != "auto" or config.budget.hands:
        reason = f"unless {own}.hands_per_update is auto and the budget is in seconds"
        yield f"{own}.hands_per_worker", f"{own}.hands_per_update budget.hands", reason
    if config.settings["trains"] == "guess":
        keys = " ".join(f"{own}.{key}" for key in config.settings.keys() - Settings.model_fields)
        yield keys, f"{own}.trains", "while only the guess is trained"
    if config.settings["trains"] != "all":
        yield f"{own}.guess_share", f"{own}.trains", f"unless {own}.trains is all"
    if network.torch_class:
        keys = _SIZES + " network.kind" * bool(network.class_)
        reason = f"on {network.torch_class}, which gets only network.args"
        yield keys, "network.class network.kind", reason
    elif config.init is None:  # Otherwise the network is that of `init`, and checked against it.
        yield "network.args network.inputs", "network.class", "unless you give class too"
        if not hasattr(network.definition, "guess_loss") and "kind" not in config.from_budget:
            keys = f"network.guess_width {own}.guess_share"
            yield keys, "network.kind", "without kind: play-reader"
