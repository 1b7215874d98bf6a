"""Which config keys tell settings apart, and the names that they give them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

Settings: TypeAlias = Mapping[str, Any]  # By dotted key.
_MAX_LABEL_KEYS = 3


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def applies(key: str, settings: Settings) -> bool:
    """False for a key in the section of an algorithm that these settings do not use."""
    section, dot, _ = key.partition(".")
    return not dot or section == "game" or any(own.startswith(section + dot) for own in settings)


def varied_keys(every: Sequence[Settings]) -> list[str]:
    """The keys that differ among the settings to which they apply."""
    keys = dict.fromkeys(key for settings in every for key in settings)
    return [k for k in keys if len({as_text(s.get(k)) for s in every if applies(k, s)}) > 1]


def labels(differences: Sequence[Settings]) -> list[str]:
    """Every key that differs if they are few, or else enough of them to tell the groups apart."""

    def kinds(keys: Sequence[str]) -> int:
        return len({as_text([each.get(key) for key in keys]) for each in differences})

    varied = sorted(
        dict.fromkeys(key for each in differences for key in each), key="algorithm".__ne__
    )
    telling = [key for key in varied if not key.startswith(("checkpoint.", "monitor."))]
    shown = telling.copy() if len(telling) <= _MAX_LABEL_KEYS else []
    for key in (*telling, *varied):
        if kinds([*shown, key]) > kinds(shown):
            shown.append(key)

    def label(own: Settings) -> str:
        endings = Counter(key.rpartition(".")[2] for key in own)
        names = {key: end if endings[end := key.rpartition(".")[2]] == 1 else key for key in own}
        rest = ["…"] if any(key in own and key not in shown for key in telling) else []
        return ", ".join([*(f"{names[k]}={as_text(own[k])}" for k in shown if k in own), *rest])

    return [label(each) for each in differences]
