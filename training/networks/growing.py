"""Setting a trained network's weights into a larger one, which then plays as it did."""

from collections.abc import Mapping

import numpy as np

from hearts_env.core.layout import Floats

# At zero, a new layer's ReLU would pass no gradient, and the layer would never learn.
_NEW_BLOCK_GAIN = 1e-5


def grown(fresh: Mapping[str, Floats], trained: Mapping[str, Floats]) -> dict[str, Floats]:
    """New units keep their fresh weights, and the trained units do not listen to them yet."""
    weights = dict(trained)
    for name, weight in fresh.items():
        if name not in trained:
            weights[name] = weight * _NEW_BLOCK_GAIN if name.startswith("blocks.") else weight
        elif weight.shape != trained[name].shape and name.startswith("context."):
            parts = len(weight) // len(fresh["card_stem.weight"])
            weights[name] = _in_parts(weight, trained[name], parts)
        elif weight.shape != trained[name].shape:
            weights[name] = _in_corner(weight, trained[name])
    return weights


def _in_corner(fresh: Floats, trained: Floats) -> Floats:
    weight = fresh.copy()
    weight[: len(trained)] = 0
    weight[tuple(map(slice, trained.shape))] = trained
    return weight


def _in_parts(fresh: Floats, trained: Floats, parts: int) -> Floats:
    """The context's last part weighs the card units into a score, and the others feed them."""
    *feeding, weighing = np.split(fresh, parts)
    return np.concatenate(list(map(_in_corner, [*feeding, 0 * weighing], np.split(trained, parts))))
