"""Where a network's rows lie: packed on the processor, and in fixed slots on a GPU.

The two `Layout`s give the same logits. Packing saves more than half of the card rows, but their
number depends on the cards, and the host would have to wait for it.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, hardswish

from hearts_env import policy
from hearts_env.core.jit import Compiler, RowKernel
from hearts_env.core.layout import VIEW, Floats, Ints
from hearts_env.encoding.events_v2 import Events
from hearts_env.policy.choosing import write_candidates
from hearts_env.policy.networks.base import ILLEGAL_LOGIT
from hearts_env.policy.networks.gating import SCORE_SCALE, gate_cards, gate_gradients
from hearts_env.policy.networks.packing import Packed, pack_events

from ..tensors import records, run
from .network import Positions

kernel = Compiler([*policy.SOURCES, Path(__file__)])
_SCORE_SCALE = float(SCORE_SCALE)
_LEAST_FUSED_ROWS = 8192  # Fewer would not repay the compiling.


def layout_of(positions: Positions) -> "PackedTensors | Slots":
    return (PackedTensors if positions.views.device.type == "cpu" else Slots)(positions)


class PackedTensors(Packed):
    def __init__(self, positions: Positions) -> None:
        super().__init__(records(positions.views, VIEW), positions.choices.numpy(), _padded)

    def for_each_card(self, values: Tensor) -> Tensor:
        return values.index_select(0, torch.from_numpy(self.owners))

    def gate(self, cards: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        return _CompiledGate.apply(cards.float(), context.float(), self.choices)

    def logits(self, scores: Tensor) -> Tensor:
        logits = torch.full((52 * len(self.views) + 1,), ILLEGAL_LOGIT)
        return logits.scatter_(0, torch.from_numpy(self.spots), scores.float())[:-1].view(-1, 52)


def _padded(rows: int) -> int:
    """One of a few sizes: in bfloat16, each new shape of a product compiles a new routine."""
    step = max(16, 1 << max(rows.bit_length() - 5, 0))
    return -(-rows // step) * step


class _CompiledGate(torch.autograd.Function):
    @staticmethod
    def forward(kept: Any, cards: Tensor, context: Tensor, choices: Ints) -> tuple[Tensor, Tensor]:
        inputs = cards.numpy(force=True), context.numpy(force=True), choices
        scores, chances, pooled = gate_cards(*inputs)
        kept.inputs, kept.chances = inputs, chances
        return torch.from_numpy(scores), torch.from_numpy(pooled)

    @staticmethod
    def backward(kept: Any, *by_results: Tensor) -> tuple[Tensor | None, ...]:
        by_scores, by_pooled = (each.contiguous().numpy() for each in by_results)
        cards, context, choices = kept.inputs
        gradients = gate_gradients(cards, context, choices, kept.chances, by_scores, by_pooled)
        return *map(torch.from_numpy, gradients), None


class Slots:
    """Every decision's first candidate has a row, then every decision's second, and so on."""

    def __init__(self, positions: Positions) -> None:
        self.views, self.choices, self._slots, self._players = positions
        self.rows = self.step = len(self.views)
        self.card_rows = self._slots * self.rows
        self.first = torch.arange(self.rows, device=self.views.device)
        self._candidates = self.views.new_empty(self._slots, self.rows)
        run(_write_candidates, self.choices, self._candidates)

    def places(self) -> tuple[Tensor, int]:
        return self.first, (self._players - 1) * self.rows

    def zeros(self, *shape: int, dtype: Any = np.float32) -> Tensor:
        """Floats have the rows as their last axis, so that neighbouring threads write together."""
        if dtype != np.float32:
            return self.views.new_zeros(shape, dtype=getattr(torch, np.dtype(dtype).name))
        return self.views.new_zeros((*shape[1:], shape[0]), dtype=torch.float32).movedim(-1, 0)

    def run(self, kernel: RowKernel, *arguments: Any) -> None:
        run(kernel, self.views, *arguments)

    def exp(self, values: Tensor) -> Tensor:
        return values.exp()

    def for_each_card(self, values: Tensor) -> Tensor:
        return values.repeat(self._slots, 1)

    def gate(self, cards: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        gate = _fused_gate() if cards.is_cuda and self.rows >= _LEAST_FUSED_ROWS else _gate
        return gate(cards.view(self._slots, self.rows, -1), context, self._candidates)

    def logits(self, scores: Tensor) -> Tensor:
        logits = scores.new_full((self.rows, 53), ILLEGAL_LOGIT, dtype=torch.float32)
        by_slot = scores.float().view(self._slots, self.rows)
        return logits.scatter_(1, self._candidates.T + 1, by_slot.T)[:, 1:].contiguous()


@kernel.rows
def _write_candidates(i: int, choices: Ints, candidates: Ints) -> None:
    write_candidates(choices[i], candidates[:, i])


def _gate(cards: Tensor, context: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor]:
    gains, shifts, weights = context.unbind(1)
    units = hardswish(torch.addcmul(shifts, cards, 1 + gains))
    scores = (units * weights).sum(2, dtype=torch.float32) * _SCORE_SCALE
    chances = scores.detach().masked_fill(candidates < 0, ILLEGAL_LOGIT).softmax(0)
    return scores.flatten(), (chances[..., None].to(units.dtype) * units).sum(0)


@cache
def _fused_gate() -> Callable[..., tuple[Tensor, Tensor]]:
    """Without Triton, a C compiler or Python's headers, torch warns and goes step by step."""
    return torch._dynamo.config.patch(suppress_errors=True)(torch.compile(_gate))


def sum_events(events: Any, weight: Tensor) -> Tensor:
    """For each row of events, the sum of the rows of `weight` that it names before its first 0."""
    if not isinstance(events, Tensor):
        packed, starts = map(torch.from_numpy, pack_events(events))
        return embedding_bag(packed, weight, starts, mode="sum")
    # On a GPU, `embedding_bag` and its gradient would take as long as all the rest together.
    if torch.is_grad_enabled() and weight.requires_grad:
        counts = weight.new_zeros(len(events), len(weight))
        return counts.scatter_add_(1, events.long(), (events > 0).to(weight.dtype)) @ weight
    sums = weight.new_empty(len(events) * weight.shape[1], dtype=torch.float32)
    run(_write_sums, sums, events, weight.detach().float())
    return sums.view(len(events), weight.shape[1]).to(weight.dtype)


@kernel.rows
def _write_sums(i: int, sums: Floats, events: Events, weight: Floats) -> None:
    row = i // weight.shape[1]
    unit, total = i - row * weight.shape[1], np.float32(0)
    for at in range(events.shape[1]):
        if not events[row, at]:
            break
        total += weight[events[row, at], unit]
    sums[i] = total
