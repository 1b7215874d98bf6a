"""Recording a function's launches on a GPU as a CUDA graph, which the host then starts as one.

A network makes some hundred small launches, and Python takes longer over each than the GPU does.
"""

import copy
import gc
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

ROUND = 128  # Only batches of a multiple of this are recorded, since other sizes seldom come again.
_MOST_KEPT = 16


class Replays:
    """One owner's recordings. A copy of the owner has other tensors, and so begins with none."""

    def __init__(self) -> None:
        self._recordings: dict[Any, _Recording | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Replays, ()

    def __call__(self, function: Callable[..., Sequence[Tensor]], owner: Any, *given: Any) -> Any:
        """`function(owner, *given)`, whose launches must follow from the shapes that it is given.

        It may change the owner's tensors only in place. Gradients reach a module's weights.
        """
        if given[0].is_cpu:
            return function(owner, *given)
        shapes = (each.shape if torch.is_tensor(each) else each for each in given)
        key = function, torch.is_grad_enabled(), *shapes
        if key not in self._recordings:  # The first call compiles, which a recording may not.
            if len(self._recordings) == _MOST_KEPT:
                del self._recordings[next(iter(self._recordings))]
            self._recordings[key] = None
            return function(owner, *given)
        recording = self._recordings.pop(key) or _Recording(function, owner, given)
        self._recordings[key] = recording
        if not recording.weights:
            return recording.forward(given)
        if recording.user():  # It holds the activations of only one call.
            return function(owner, *given)
        return _Replayed.apply(recording, given, *recording.weights)


class _Recording:
    def __init__(self, function: Callable[..., Any], owner: Any, given: Sequence[Any]) -> None:
        learning = torch.is_grad_enabled() and isinstance(owner, nn.Module)
        self.weights = _rehearsed_weights(function, owner, given) if learning else []
        self.user: Callable[[], Any] = lambda: None
        # The weights themselves tie autograd to the usual stream, which a recording may not touch.
        aliases = {id(each): nn.Parameter(each.detach()) for each in self.weights}
        if aliases:
            shared = {id(each): each for each in owner.parameters()}
            owner = copy.deepcopy(owner, shared | aliases)
        self._given = [each.clone() if torch.is_tensor(each) else each for each in given]
        gc.collect()  # An old recording must not be freed in the middle of this one.
        self._forward, self._backward = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._forward, capture_error_mode="thread_local"):
            self._results = function(owner, *self._given)
        if aliases:
            self._by_results = [torch.empty_like(each) for each in self._results]
            pairs = zip(self._results, self._by_results, strict=True)
            ends, by_ends = zip(*(pair for pair in pairs if pair[0].requires_grad), strict=True)
            with torch.cuda.graph(self._backward, self._forward.pool(), None, "thread_local"):
                self._gradients = torch.autograd.grad(
                    ends, list(aliases.values()), by_ends, allow_unused=True
                )

    def forward(self, given: Sequence[Any]) -> tuple[Tensor, ...]:
        for own, new in zip(self._given, given, strict=True):
            if torch.is_tensor(own):
                own.copy_(new)
        self._forward.replay()
        with torch.no_grad():  # Copies, in one launch.
            return tuple(torch._foreach_mul(self._results, 1) if self._results else ())

    def backward(self, by_results: Sequence[Tensor]) -> list[Tensor | None]:
        torch._foreach_copy_(self._by_results, list(by_results))
        self._backward.replay()
        return [each if each is None else each.detach() for each in self._gradients]


def _rehearsed_weights(
    function: Callable[..., Any], owner: nn.Module, given: Sequence[Any]
) -> list[nn.Parameter]:
    """Those that learn, if any result does. A first gradient compiles, so one is taken here."""
    if not (sums := [each.sum() for each in function(owner, *given) if each.requires_grad]):
        return []
    weights = [each for each in owner.parameters() if each.requires_grad]
    torch.autograd.grad(sums, weights, allow_unused=True)
    return weights


class _Replayed(torch.autograd.Function):
    @staticmethod
    def forward(node: Any, recording: _Recording, given: Sequence[Any], *_: Tensor) -> Any:
        node.recording, recording.user = recording, weakref.ref(node)
        return recording.forward(given)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(node: Any, *by_results: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *node.recording.backward(by_results)
