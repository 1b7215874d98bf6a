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
        elif weight.shape != trained[name].shape:
            fit = _in_halves if name.startswith("context.") else _in_corner
            weights[name] = fit(weight, trained[name])
    return weights


def _in_corner(fresh: Floats, trained: Floats) -> Floats:
    weight = fresh.copy()
    weight[: len(trained)] = 0
    weight[tuple(map(slice, trained.shape))] = trained
    return weight


def _in_halves(fresh: Floats, trained: Floats) -> Floats:
    """The context's first half feeds the card units, and its second weighs them into a score."""
    (feeding, weighing), (fed, weighed) = np.split(fresh, 2), np.split(trained, 2)
    return np.concatenate([_in_corner(feeding, fed), _in_corner(0 * weighing, weighed)])
