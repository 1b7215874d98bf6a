"""Saying what is wrong with a config in the user's terms, and not in pydantic's."""

from collections.abc import Iterable
from typing import Any, get_args

from pydantic import BaseModel

from hearts_env.errors import RulesError, brief, suggest

from .algorithm import Settings
from .built_in import ALGORITHMS
from .schema import Config
from .yaml_text import KeyPath, dotted

_TAKE_AUTO = ("workers", "hands_per_update", "keep")


def describe(problem: Any, value: Any, kind: type[BaseModel], at: KeyPath) -> tuple[KeyPath, str]:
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
        return "should be cpu, cuda or cuda:N"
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
