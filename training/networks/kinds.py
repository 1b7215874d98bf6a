"""The table of built-in networks. `network.kind` in a config or checkpoint picks a row."""

from types import ModuleType

from . import card_scorer

# Each has its `ENCODING`, its way with `ALIKE` cards, `layers`, `guess` and `forward`.
KINDS: dict[str, ModuleType] = {"card-scorer": card_scorer}
NEWEST_ENCODING = max(kind.ENCODING for kind in KINDS.values())
