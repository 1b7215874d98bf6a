"""A config's layers laid over each other: what it extends, its own keys, and the overrides."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from hearts_env.checks import check_version
from hearts_env.errors import InputError, brief, suggest
from hearts_env.files.textfile import AnyPath, open_text

from .schema import CONFIG_VERSION, Config
from .upgrading import upgraded_config
from .yaml_text import (
    MAX_DEPTH,
    KeyPath,
    ParsedYaml,
    as_yaml,
    dotted,
    normal_key,
    parse_value,
    parse_yaml,
)

MAX_CHARACTERS = 100_000
MAX_EXTENDED = 10

ConfigSource: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Config"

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
_FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
EVERY_GAME = _FOLDER / "every-game.yaml"


# A config that lists all of these was written by a run, and holds its every setting.
_STORED_KEYS = {"version", "seed", "workers", "device", "precision", "objective", "match_share"}
_STORED_KEYS |= {"init", "shaping", "budget", "network", "opponents", "monitor", "checkpoint"}
STORED, BUNDLED, OVERRIDES = -2, -1, MAX_EXTENDED + 2


@dataclass
class Draft:
    """A config's values before they are checked, with the place and the layer of each key.

    The user's files are the layers from 0 upwards, and the overrides lie on top.
    """

    values: dict[str, Any]
    places: dict[KeyPath, str]
    layers: dict[KeyPath, int]
    stored: bool = False

    def get(self, path: KeyPath) -> Any:
        return value_at(self.values, path)

    def layer(self, path: KeyPath) -> int:
        return self.layers.get(path, STORED) if self.get(path) is not None else STORED

    def refusal(self, path: KeyPath, message: str) -> str:
        known = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in self.places)
        return ": ".join(filter(None, (self.places[known], dotted(path), message)))


def bundled_names() -> list[str]:
    """The recipes for users. The stages of the shipped weights are found by name too."""
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def read_config(source: ConfigSource) -> Draft:
    if isinstance(source, Config):
        source = source.as_given()
    if not isinstance(source, Mapping):
        return _read_file(_locate(source, Path()), ())
    return _extended(parse_yaml(as_yaml(dict(source)), "the config", numbered=False), Path(), ())


def value_at(values: Any, path: KeyPath) -> Any:
    for key in path:
        values = values.get(key) if isinstance(values, dict) else None
    return values


def _locate(name: AnyPath, folder: Path) -> Path:
    path, word = folder / Path(name).expanduser(), os.fspath(name).lower()
    bundled = {each.stem: each for each in _FOLDER.rglob("*.yaml")}
    if word in bundled and not path.is_file():
        return bundled[word]
    if not os.path.exists(path):  # noqa: PTH110 - never raises
        raise InputError(
            f"{brief(os.fspath(name))} is neither a file nor a bundled config: "
            + suggest(path.stem, bundled_names())
        )
    return path


def _read_file(path: Path, extenders: tuple[Path, ...]) -> Draft:
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: a config has at most {MAX_CHARACTERS:,} characters")
    return _extended(parse_yaml(text, str(path)), path.parent, (*extenders, path.resolve()))


def _extended(document: ParsedYaml, folder: Path, files: tuple[Path, ...]) -> Draft:
    """The document laid over the config that it `extends`, if it names one."""
    values, places = {} if document.value is None else document.value, document.places
    if not isinstance(values, dict):
        raise InputError(f"{places[()]}: this is no config: expected lines of key: value")
    _check_version(values, places)
    if values.keys() >= _STORED_KEYS and "extends" not in values:
        return Draft(upgraded_config(values), places, {}, stored=True)
    is_bundled = files and files[-1].is_relative_to(_FOLDER.resolve())
    layers = dict.fromkeys(places, BUNDLED if is_bundled else MAX_EXTENDED + 1 - len(files))
    if (name := values.pop("extends", None)) is None:
        return Draft(values, places, layers)
    try:
        path = _locate(str(name), folder)
        if path.resolve() in files or len(files) > MAX_EXTENDED:
            raise InputError(f"the configs form a circle, or a chain of more than {MAX_EXTENDED}")
    except InputError as error:
        raise InputError(f"{places[('extends',)]}: extends: {error}") from None
    base = _read_file(path, files)
    places = base.places | places
    return Draft(
        _merged(base.values, values or None, (), places, None), places, base.layers | layers
    )


def _check_version(values: dict[str, Any], places: dict[KeyPath, str]) -> None:
    if "version" in values:
        check_version(f"{places.get(('version',))}: this config", values["version"], CONFIG_VERSION)


def apply_override(draft: Draft, override: str) -> None:
    key, equals, text = override.partition("=")
    source = f"the override {brief(override.strip())}"
    parts = key.strip().split(".")
    if not equals or not all(parts) or len(parts) > MAX_DEPTH or len(text) > MAX_CHARACTERS:
        raise InputError(f"{source} is not of the form key=value, as in budget.seconds=60")
    path: KeyPath = ()
    places = {}
    for part in parts:
        path = (*path, normal_key(part, path))
        places[path] = source
    change = parse_value(text, source, path)
    for part in reversed(path):
        change.value = {part: change.value}
    draft.places |= places | change.places
    draft.layers |= dict.fromkeys(places | change.places, OVERRIDES)
    draft.values = _merged(draft.values, change.value, (), draft.places, len(path))
    _check_version(draft.values, draft.places)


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
