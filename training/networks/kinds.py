"""The table of built-in networks. `network.kind` in a config or checkpoint picks a row."""

from types import ModuleType

from . import card_scorer, play_reader

# Each has its `ENCODING`, its way with `ALIKE` cards, `layers`, `guess` and `forward`.
# One that learns to guess has `guess_loss` too, and the names of those layers begin with "guess".
KINDS: dict[str, ModuleType] = {"card-scorer": card_scorer, "play-reader": play_reader}
NEWEST_ENCODING = max(kind.ENCODING for kind in KINDS.values())
