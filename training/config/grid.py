"""From `key=a,b,c` words to a named, checked config for every mix of their values."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from hearts_env.errors import InputError, brief

from .loading import ConfigSource, checked_config, override_keys, read_config
from .schema import Config

MAX_RUNS = 1000
_MAX_NAME = 100
# Quoted text, a bracket, or a comma that starts no option of an agent, as in search,effort=5.
_MARK = re.compile(r"""(?<!\w)(?:".*?"|'.*?')|[\[\]{}]|,(?!\s*\w+=)""")


def grid_configs(source: ConfigSource, words: Sequence[str]) -> dict[str, Config]:
    """By folder name, such as `clip=0.1_seed=2`. The first key changes fastest."""
    document, axes = read_config(source), [list(_overrides(word)) for word in words]
    if (count := math.prod(map(len, axes))) > MAX_RUNS:
        raise InputError(f"these values make {count:,} runs, and a sweep has at most {MAX_RUNS:,}")
    configs: dict[str, Config] = {}
    names: dict[str, str] = {}
    for mix in (mix[::-1] for mix in product(*reversed(axes))):
        name = _name([word for word, axis in zip(mix, axes, strict=True) if len(axis) > 1])
        try:
            config = checked_config(document, mix)
        except InputError as error:
            error.add_note(f"That is in the run {name}. Nothing has been trained.")
            raise
        if (text := json.dumps(config.as_given(), sort_keys=True)) in names:
            raise InputError(f"{names[text]} and {name} are the same run: give each value once")
        configs[name], names[text] = config, name
    return configs


def _overrides(word: str) -> Iterator[str]:
    """`key=a,[b,c]` is `key=a` and `key=[b,c]`."""
    key, equals, text = word.partition("=")
    cuts, depth = [-1], 0
    for mark in _MARK.finditer(text):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and not depth:
            cuts.append(mark.start())
    values = [text[at + 1 : end].strip() for at, end in zip(cuts, [*cuts[1:], None], strict=True)]
    if len(values) > 1 and any(re.fullmatch(r"|0\d+", value) for value in values):
        raise InputError(
            f"{brief(word)} is unclear. Commas stand between values, so write numbers without "
            "them, as in 50_000 or 0.05"
        )
    return (f"{key}{equals}{value}" for value in values)


def _name(varied: Sequence[str]) -> str:
    keys = override_keys(varied)
    endings = Counter(key.rpartition(".")[2] for key in keys)
    name = "_".join(
        f"{end if endings[end := key.rpartition('.')[2]] == 1 else key}={word.partition('=')[2]}"
        for key, word in zip(keys, varied, strict=True)
    )
    plain = re.sub(r"[^\w=.+-]+", "-", name, flags=re.ASCII)[:_MAX_NAME].rstrip(".-")
    if plain != name:
        plain += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return plain or "run"
