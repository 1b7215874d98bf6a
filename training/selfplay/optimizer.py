"""SOAP (arXiv 2409.11321): Adam, run in the eigenbasis of each weight matrix's gradients."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

_MEAN_DECAY, _SQUARE_DECAY, _COVARIANCE_DECAY = 0.9, 0.99, 0.98
_EPSILON = 1e-8
_STEPS_PER_BASIS = 20
_EARLY_BASIS_STEPS = (1, 4, 10)
_MAX_ROTATED_SIDE = 1024  # Beyond this, finding a basis costs more than it gains.
_AXES = ("rows", "columns")


class Soap:
    """With `rotate=False`, and for all but matrices, this is AdamW."""

    def __init__(self, network: nn.Module, weight_decay: float, rotate: bool) -> None:
        self.steps, self._weight_decay = 0, weight_decay
        self._weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
        self._states = {name: _fresh_state(w, rotate) for name, w in self._weights.items()}

    @torch.no_grad()
    def step(self, flat_gradient: Tensor, learning_rate: float) -> None:
        self.steps += 1
        steps = self.steps
        size = learning_rate * (1 - _SQUARE_DECAY**steps) ** 0.5 / (1 - _MEAN_DECAY**steps)
        parts = flat_gradient.split([weight.numel() for weight in self._weights.values()])
        for (name, weight), part in zip(self._weights.items(), parts, strict=True):
            state, gradient = self._states[name], part.view_as(weight)
            if steps % 2 or steps < _STEPS_PER_BASIS:  # Every other gradient tells enough.
                _track_covariance(state, gradient)
            if steps % _STEPS_PER_BASIS == 0 or steps in _EARLY_BASIS_STEPS:
                _improve_basis(state, exact=steps == 1)
            gradient = _into_basis(state, gradient)
            state["mean"].lerp_(gradient, 1 - _MEAN_DECAY)
            state["square"].mul_(_SQUARE_DECAY).addcmul_(
                gradient, gradient, value=1 - _SQUARE_DECAY
            )
            direction = _out_of_basis(state, state["mean"] / state["square"].sqrt().add_(_EPSILON))
            weight.mul_(1 - learning_rate * self._weight_decay).sub_(direction, alpha=size)

    def state(self) -> dict[str, Tensor]:
        tensors = {"steps": torch.tensor(self.steps)}
        for name, state in self._states.items():
            tensors |= {f"{name}.{key}": tensor for key, tensor in state.items()}
        return tensors

    def load_state(self, tensors: Mapping[str, Tensor]) -> bool:
        """False, with nothing changed, if the tensors are for another network or optimizer."""
        own = self.state()
        if {k: t.shape for k, t in own.items()} != {k: t.shape for k, t in tensors.items()}:
            return False
        for key, tensor in own.items():
            tensor.copy_(tensors[key])
        self.steps = int(tensors["steps"])
        return True


def _fresh_state(weight: Tensor, rotate: bool) -> dict[str, Tensor]:
    state = {"mean": weight.new_zeros(weight.shape), "square": weight.new_zeros(weight.shape)}
    if rotate and weight.dim() == 2:
        for axis, side in zip(_AXES, weight.shape, strict=True):
            if 1 < side <= _MAX_ROTATED_SIDE:
                state[f"{axis}_covariance"] = weight.new_zeros(side, side)
                state[f"{axis}_basis"] = torch.eye(side).to(weight)
    return state


def _track_covariance(state: dict[str, Tensor], gradient: Tensor) -> None:
    for axis in _AXES:
        if f"{axis}_covariance" in state:
            facing = gradient if axis == "rows" else gradient.T
            state[f"{axis}_covariance"].addmm_(
                facing, facing.T, beta=_COVARIANCE_DECAY, alpha=1 - _COVARIANCE_DECAY
            )


def _improve_basis(state: dict[str, Tensor], exact: bool) -> None:
    """One step of orthogonal iteration follows the slowly turning eigenvectors well enough."""
    mean = _out_of_basis(state, state["mean"])
    for dimension, axis in enumerate(_AXES):
        if f"{axis}_basis" not in state:
            continue
        covariance, basis = state[f"{axis}_covariance"], state[f"{axis}_basis"]
        # The ridge keeps the directions that no gradient has touched from collapsing.
        ridge = 1e-6 * covariance.trace() / len(basis) + 1e-30
        if exact:
            basis.copy_(torch.linalg.eigh(covariance.double())[1].flip(1))
            continue
        turned = covariance @ basis + ridge * basis
        order = (turned * basis).sum(0).argsort(descending=True, stable=True)
        state["square"].copy_(state["square"].index_select(dimension, order))
        basis.copy_(torch.linalg.qr(turned[:, order])[0])
    state["mean"].copy_(_into_basis(state, mean))


def _into_basis(state: dict[str, Tensor], matrix: Tensor) -> Tensor:
    if "rows_basis" in state:
        matrix = state["rows_basis"].T @ matrix
    return matrix @ state["columns_basis"] if "columns_basis" in state else matrix


def _out_of_basis(state: dict[str, Tensor], matrix: Tensor) -> Tensor:
    if "rows_basis" in state:
        matrix = state["rows_basis"] @ matrix
    return matrix @ state["columns_basis"].T if "columns_basis" in state else matrix
