"""SOAP (arXiv 2409.11321): Adam, run in the eigenbasis of each weight matrix's gradients."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ..replay import Replays
from .cluster import Cluster

_MEAN_DECAY, _SQUARE_DECAY, _COVARIANCE_DECAY = 0.9, 0.99, 0.98
_EPSILON = 1e-8
_STEPS_PER_BASIS, _GPU_STEPS_PER_BASIS = 20, 100  # A GPU is slow at QR, beside all else.
_EARLY_BASIS_STEPS = (1, 4, 10)
_MAX_ROTATED_SIDE = 1024  # Beyond this, finding a basis costs more than it gains.
_AXES = ("rows", "columns")


class Soap:
    """With `rotate=False`, and for all but matrices, this is AdamW.

    Each weight is stepped by one worker, its owner, which then passes it on to the others.
    """

    def __init__(
        self, network: nn.Module, weight_decay: float, rotate: bool, cluster: Cluster
    ) -> None:
        self.steps, self._weight_decay, self._cluster = 0, weight_decay, cluster
        self._weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
        self._states = {name: _fresh_state(w, rotate) for name, w in self._weights.items()}
        self._owners = _shared_out(list(map(_cost, self._states.values())), cluster.size)
        owned = zip(self._weights, self._owners, strict=True)
        self._own = [name for name, owner in owned if owner == cluster.rank]
        self._rotate, self._replays = rotate, Replays()

    @torch.no_grad()
    def step(self, flat_gradient: Tensor, learning_rate: float) -> None:
        self.steps += 1
        weights = list(self._weights.values())
        if self._own:
            self._step_own(flat_gradient, learning_rate)
        self._cluster.copy_from_owners(weights, self._owners)

    def _step_own(self, flat_gradient: Tensor, learning_rate: float) -> None:
        steps = self.steps
        # Every other gradient tells enough.
        if self._rotate and (steps % 2 or steps < _STEPS_PER_BASIS):
            self._replays(Soap._track_covariances, self, flat_gradient)
        period = _STEPS_PER_BASIS if flat_gradient.is_cpu else _GPU_STEPS_PER_BASIS
        if steps % period == 0 or steps in _EARLY_BASIS_STEPS:
            for name in self._own:
                _improve_basis(self._states[name], exact=steps == 1)
        directions = self._replays(Soap._directions, self, flat_gradient)
        size = learning_rate * (1 - _SQUARE_DECAY**steps) ** 0.5 / (1 - _MEAN_DECAY**steps)
        weights: list[Tensor] = [self._weights[name] for name in self._own]
        torch._foreach_mul_(weights, 1 - learning_rate * self._weight_decay)
        torch._foreach_add_(weights, directions, alpha=-size)

    def _own_parts(self, flat_gradient: Tensor) -> list[tuple[dict[str, Tensor], Tensor]]:
        """The state and the gradient of each weight that this worker steps."""
        sizes = [weight.numel() for weight in self._weights.values()]
        parts = dict(zip(self._weights, flat_gradient.split(sizes), strict=True))
        return [(self._states[n], parts[n].view_as(self._weights[n])) for n in self._own]

    def _track_covariances(self, flat_gradient: Tensor) -> tuple[()]:
        for state, gradient in self._own_parts(flat_gradient):
            _track_covariance(state, gradient)
        return ()

    def _directions(self, flat_gradient: Tensor) -> list[Tensor]:
        states, parts = zip(*self._own_parts(flat_gradient), strict=True)
        gradients = list(map(_into_basis, states, parts))
        # On a GPU, each of these is one launch for all the weights.
        means, squares = ([state[key] for state in states] for key in ("mean", "square"))
        torch._foreach_lerp_(means, gradients, 1 - _MEAN_DECAY)
        torch._foreach_mul_(squares, _SQUARE_DECAY)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - _SQUARE_DECAY)
        roots = torch._foreach_sqrt(squares)
        torch._foreach_add_(roots, _EPSILON)
        return list(map(_out_of_basis, states, torch._foreach_div(means, roots)))

    def unite(self) -> None:
        """Bring the state of the other workers' weights up to date, as `state` needs."""
        states = list(self._states.values())
        owners = [owner for state, owner in zip(states, self._owners, strict=True) for _ in state]
        self._cluster.copy_from_owners([t for state in states for t in state.values()], owners)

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


def _cost(state: dict[str, Tensor]) -> int:
    """About the multiplications of a step, with an allowance for its calls."""
    sides = sum(len(state[f"{axis}_basis"]) for axis in _AXES if f"{axis}_basis" in state)
    return state["mean"].numel() * (sides + 40) + 500_000


def _shared_out(costs: list[int], workers: int) -> list[int]:
    """An owner for each cost. The largest go first, each to whoever has least so far."""
    owners, loads = [0] * len(costs), [0] * workers
    for index in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        owners[index] = loads.index(min(loads))
        loads[owners[index]] += costs[index]
    return owners


def _fresh_state(weight: Tensor, rotate: bool) -> dict[str, Tensor]:
    state = {"mean": weight.new_zeros(weight.shape), "square": weight.new_zeros(weight.shape)}
    if rotate and weight.dim() == 2:
        for axis, side in zip(_AXES, weight.shape, strict=True):
            if 1 < side <= _MAX_ROTATED_SIDE:
                state[f"{axis}_covariance"] = weight.new_zeros(side, side)
                state[f"{axis}_basis"] = torch.eye(side, dtype=weight.dtype, device=weight.device)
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
