"""From a file or a bundled name, with `key=value` overrides, to a checked `Config`."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeAlias, get_args

from pydantic import BaseModel, ValidationError

from hearts_env.errors import InputError, RulesError, brief, suggest
from hearts_env.files.atomic import replacing_text
from hearts_env.files.textfile import AnyPath, open_text

from .schema import CONFIG_VERSION, Config
from .yaml_text import (
    MAX_DEPTH,
    Document,
    KeyPath,
    as_yaml,
    dotted,
    normal_key,
    parse_value,
    parse_yaml,
)

MAX_CHARACTERS = 100_000
MAX_EXTENDED = 10

ConfigSource: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Config"
Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]

# Setting one key clears the other.
_RIVALS: dict[KeyPath, str] = {
    ("budget", "hands"): "seconds",
    ("budget", "seconds"): "hands",
    ("game", "target"): "rounds",
    ("game", "rounds"): "target",
    ("game",): "games",
    ("games",): "game",
}

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the configs inside the package; a checkout keeps them beside it.
_BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.yaml"))


def load_config(source: ConfigSource, overrides: Overrides = ()) -> Config:
    """Read and check a config. Nothing that it names is imported."""
    return checked_config(read_config(source), overrides)


def read_config(source: ConfigSource) -> Document:
    if isinstance(source, Config):
        source = source.as_given()
    if not isinstance(source, Mapping):
        return _read_file(_locate(source, Path()), ())
    return _extended(parse_yaml(as_yaml(dict(source)), "the config", numbered=False), Path(), ())


def checked_config(document: Document, overrides: Overrides) -> Config:
    document = deepcopy(document)
    for override in override_texts(overrides):
        _apply(document, override)
        _check_kind(document)
    _drop_bundled_sizes(document)
    try:
        return Config.model_validate(document.value)
    except ValidationError as error:
        problems: dict[KeyPath, str] = {}
        for problem in error.errors():
            path, message = _describe(problem, document)
            problems.setdefault(path, message)
        raise InputError("\n".join(list(problems.values())[:5])) from None


def save_config(config: Config, path: Path) -> None:
    with replacing_text(path) as file:
        file.write(as_yaml(config.to_dict()))


def override_texts(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [f"{key}={as_yaml(value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def override_keys(overrides: Overrides) -> list[str]:
    return ["".join(text.partition("=")[0].lower().split()) for text in override_texts(overrides)]


def _locate(name: AnyPath, folder: Path) -> Path:
    path, word = folder / Path(name).expanduser(), os.fspath(name).lower()
    if word in bundled_names() and not path.is_file():
        return _BUNDLED / f"{word}.yaml"
    if not os.path.exists(path):  # noqa: PTH110 - never raises
        raise InputError(
            f"{brief(os.fspath(name))} is neither a file nor a bundled config: "
            + suggest(path.stem, bundled_names())
        )
    return path


def _read_file(path: Path, extenders: tuple[Path, ...]) -> Document:
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: a config has at most {MAX_CHARACTERS:,} characters")
    return _extended(parse_yaml(text, str(path)), path.parent, (*extenders, path.resolve()))


def _extended(document: Document, folder: Path, files: tuple[Path, ...]) -> Document:
    """The document laid over the config that it `extends`, if it names one."""
    _check_kind(document)
    if (name := document.value.pop("extends", None)) is None:
        return document
    try:
        path = _locate(str(name), folder)
        if path.resolve() in files or len(files) > MAX_EXTENDED:
            raise InputError(f"the configs form a circle, or a chain of more than {MAX_EXTENDED}")
    except InputError as error:
        raise InputError(f"{document.places[('extends',)]}: extends: {error}") from None
    base = _read_file(path, files)
    places = base.places | document.places
    return Document(_merged(base.value, document.value or None, (), places, None), places)


def _check_kind(document: Document) -> None:
    if document.value is None:
        document.value = {}
    if not isinstance(document.value, dict):
        raise InputError(f"{document.places[()]}: this is no config: expected lines of key: value")
    version = document.value.get("version", CONFIG_VERSION)
    if isinstance(version, int | float) and version != CONFIG_VERSION:
        reason = "is newer than this package reads; upgrade it" if version > 1 else "does not exist"
        raise InputError(f"{document.places[('version',)]}: config version {version} {reason}")


def _drop_bundled_sizes(document: Document) -> None:
    """The sizes in a bundled config give way to `init`, or to a network class. A user's do not."""
    network = document.value.get("network")
    if isinstance(network, dict) and (document.value.get("init") or network.get("class")):
        for key in network.keys() & {"width", "depth", "card_width"}:
            if document.places["network", key].startswith(str(_BUNDLED)):
                del network[key]


def _apply(document: Document, override: str) -> None:
    key, equals, text = override.partition("=")
    source = f"the override {brief(override.strip())}"
    parts = key.strip().split(".")
    if not equals or not all(parts) or len(parts) > MAX_DEPTH or len(text) > MAX_CHARACTERS:
        raise InputError(f"{source} is not of the form key=value, as in budget.seconds=60")
    path: KeyPath = ()
    for part in parts:
        path = (*path, normal_key(part, path))
        document.places[path] = source
    change = parse_value(text, source, path)
    for part in reversed(path):
        change.value = {part: change.value}
    document.places |= change.places
    document.value = _merged(document.value, change.value, (), document.places, len(path))


def _merged(
    old: Any, new: Any, path: KeyPath, places: dict[KeyPath, str], depth: int | None
) -> Any:
    """`old` with `new` laid over it, key by key down to `depth`. A number picks from a list."""
    if depth is None and new is None and isinstance(old, dict):
        return old  # A heading whose keys are all commented out.
    if len(path) == depth or not (isinstance(new, dict) and new and (depth or old)):
        return new
    old = {} if old is None else old
    for key, value in new.items():
        at = (*path, key)
        if isinstance(old, list) and key in map(str, range(len(old))):
            old[int(key)] = _merged(old[int(key)], value, at, places, depth)
        elif isinstance(old, dict):
            old[key] = _merged(old.get(key), value, at, places, depth)
            if at in _RIVALS and value is not None and _RIVALS[at] not in new:
                old.pop(_RIVALS[at], None)
        else:
            raise InputError(f"{places[at]}: {dotted(path)} has no part {brief(key)}")
    return old


def _describe(problem: Any, document: Document) -> tuple[KeyPath, str]:
    """Where a problem is, and a line about it that names the file, the line and the key."""
    path: KeyPath = ()
    value = document.value
    for part in problem["loc"]:  # It may end in labels of pydantic's own.
        keys = range(len(value)) if isinstance(value, list) else value
        if not isinstance(keys, dict | range) or part not in keys:
            break
        path, value = (*path, str(part)), value[part]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, RulesError) and isinstance(value, dict) and cause.option in value:
        path = (*path, cause.option)

    if problem["type"] == "extra_forbidden":
        message = f"unknown key: {_nearest_key(path)}"
        if path == ("extends",):
            message = "only a config file can extend another; name this one in its place"
    elif problem["type"] == "missing":
        message = f"{problem['loc'][-1]} is missing"
    elif cause is not None:
        message = str(cause)
    else:
        message = f"{_expectation(problem, path)}, not {brief(problem['input'])}"
    known = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in document.places)
    return path, ": ".join(filter(None, (document.places[known], dotted(path), message)))


def _expectation(problem: Any, path: KeyPath) -> str:
    if path == ("device",):
        return "should be cpu, cuda or cuda:N"
    if problem["type"] in ("model_type", "dict_type"):
        return "should be a section of key: value lines"
    takes_auto = path in (("workers",), ("ppo", "hands_per_update"))
    return problem["msg"].removeprefix("Input ") + (" or auto" if takes_auto else "")


def known_keys(
    model: type[BaseModel] = Config, path: tuple[str, ...] = ()
) -> Iterable[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        key = (*path, field.alias or name)
        yield key
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from known_keys(kind, key)


def _nearest_key(path: KeyPath) -> str:
    section, word = [part for part in path[:-1] if not part.isdigit()], path[-1]
    keys = [*known_keys(), ("game", "variant"), ("game", "players"), ("extends",)]
    for key in keys:
        if key[-1] == word:  # The right key in the wrong section.
            return f"did you mean {dotted(key)!r}?"
    return suggest(word, [key[-1] for key in keys if list(key[:-1]) == section])
