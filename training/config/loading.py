"""From a file or a bundled name, with `key=value` overrides, to a checked `Config`.

Each of these beats the one before: the defaults, the recipe, what suits the budget, what suits the
`init`, and the user's own keys. A recipe that has an `init` already suits it.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeAlias

from hearts_env.errors import InputError
from hearts_env.files.atomic import replacing_text
from hearts_env.policy.sections import NetworkConfig

from .algorithm import ALGORITHMS, Settings, algorithm_class, section_of, settings_with_init
from .layers import ConfigSource, Draft, read_config
from .mistakes import MATCH_KEYS, refuse_idle_keys, validated
from .schema import CONFIG_VERSION, Config
from .yaml_text import as_yaml

Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]


def load_config(source: ConfigSource, overrides: Overrides = ()) -> Config:
    """Read and check a config to train on. This may import its algorithm, and nothing else."""
    return checked_config(read_config(source), overrides)


def stored_config(path: Path) -> Config:
    """A run's own config, which may be a stranger's. Nothing that it names is imported."""
    draft = read_config(path)
    draft.end_recipe()
    draft.stored = True
    return checked_config(draft, ())


def save_config(config: Config, path: Path) -> None:
    with replacing_text(path) as file:
        file.write(as_yaml(config.to_dict()))


def checked_config(draft: Draft, overrides: Overrides) -> Config:
    draft, former = deepcopy(draft), section_of(str(draft.values.get("algorithm", "ppo")))
    draft.override(override_texts(overrides))
    values = draft.values
    own = section_of(str(values.get("algorithm", "ppo")))
    if own in Config.model_fields:
        raise InputError(draft.refusal(("algorithm",), f"{own} is a config key: rename the class"))
    if "settings" in values:
        raise InputError(draft.refusal(("settings",), f"unknown key: did you mean {own!r}?"))
    _leave_to_init(draft, ["network"], ("width", "depth", "card_width", "gated"))
    _leave_to_init(draft, [], ["match_after", "stranger_after"])
    if values.get("init") and any(map(draft.is_users, MATCH_KEYS)):
        values.setdefault("objective", "match")
    # What an earlier layer has for another algorithm is no mistake, unlike a misspelt key.
    sections = {own, former, *ALGORITHMS} - {*Config.model_fields}
    shared = {key: value for key, value in values.items() if key not in sections}
    config = validated(Config, shared | {"version": CONFIG_VERSION}, draft)
    config = config.model_copy(update={"settings": _settings(config, draft)})
    config = config.model_copy(update={"from_budget": _left_to_budget(config, draft)})
    refuse_idle_keys(config, draft, sections - {own})
    return config


def _leave_to_init(draft: Draft, section: list[str], keys: Iterable[str]) -> None:
    """Drop what the recipe chose for random weights."""
    for key in keys if draft.get("init") and not draft.recipe_has_init else ():
        if draft.get(*section, key) is not None and not draft.is_users(*section, key):
            del draft.get(*section)[key]


def _settings(config: Config, draft: Draft) -> dict[str, Any]:
    """Those of a run are taken as they are, unless the user changes something about them."""
    section = config.section
    if draft.stored and not any(map(draft.is_users, (section, "algorithm", "init"))):
        settings = draft.get(section) or {}
    else:
        kind = algorithm_class(config.algorithm).Settings
        gentle = settings_with_init(kind)
        _leave_to_init(draft, [section], gentle)
        given = {} if draft.get(section) is None else draft.get(section)
        # A guess that is learned by itself has nothing to lose, and far to go.
        if config.init and isinstance(given, dict) and str(given.get("trains")).lower() != "guess":
            given = gentle | given
        settings = validated(kind, given, draft, (section,)).model_dump(mode="json")
    shared = settings  # Whatever the algorithm says of these keys, their limits hold.
    if isinstance(settings, dict):
        shared = {key: settings[key] for key in Settings.model_fields if key in settings}
    return validated(Settings, shared, draft, (section,)).model_dump() | settings


def _left_to_budget(config: Config, draft: Draft) -> list[str]:
    open_ = set(config.settings)
    if config.init:
        open_ -= {"learning_rate", "entropy", "final_entropy"}
    elif not config.network.torch_class:
        open_ |= NetworkConfig.model_fields.keys()
    keys = dict.fromkeys(config.from_budget)
    return [k for k in keys if k in open_ and not draft.is_users(config.section_with(k), k)]


def override_texts(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [f"{key}={as_yaml(value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def override_keys(overrides: Overrides) -> list[str]:
    return ["".join(text.partition("=")[0].lower().split()) for text in override_texts(overrides)]
