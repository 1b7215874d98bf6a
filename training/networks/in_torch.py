"""The built-in networks as torch modules, to train and to subclass."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hearts_env.core.layout import Floats, Rows
from hearts_env.encoding.features_v1 import SCORES_AT, TABLE_WIDTH
from hearts_env.policy.choosing import ALIKE_ANY
from hearts_env.policy.sections import NetworkConfig

from ..decisions import Decisions
from ..replay import ROUND, Replays
from ..tensors import as_arrays, send
from .growing import grown
from .layouts import PackedTensors, Slots, layout_of, sum_events
from .network import Fresh, Losses, Network, Output, Positions

_FORECAST_LAMBDA = 0.45


class BuiltIn(Network):
    """Its layers are attributes, which a subclass may replace with modules of the same sizes."""

    def __init__(self, shape: NetworkConfig) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.width
        self.encoding, self.alike = shape.definition.ENCODING, ALIKE_ANY
        self.guesses, self.forecasts = hasattr(shape.definition, "guess_loss"), shape.gated
        for name, layer in shape.definition.layers(shape).items():
            linear: nn.Linear | nn.EmbeddingBag = (
                nn.EmbeddingBag(layer.inputs, layer.outputs)
                if layer.summing
                else nn.Linear(layer.inputs, layer.outputs, layer.bias)
            )
            linear.weight.data *= layer.gain
            group, _, leaf = name.rpartition(".")
            if group and not hasattr(self, group):
                self.add_module(group, nn.ModuleList())
            self.get_submodule(group).add_module(leaf, linear)
        self.forget_scores()
        self._replays = Replays()

    def forget_scores(self) -> None:
        if hasattr(self, "stem"):  # The layer that reads the table's features.
            next(self.get_submodule("stem").parameters()).data[:, SCORES_AT:TABLE_WIDTH] = 0

    def start_from(self, weights: Mapping[str, NDArray[Any]]) -> None:
        """The weights may be a smaller network's, or a card scorer's for a play reader."""
        self.load(grown(as_arrays(self.state_dict()), weights))

    def forward(self, positions: Positions) -> Output:
        """It shares the trunk's summary `[n, width]`, or if it is gated its forecasts."""
        return Output(*self._run(BuiltIn._output, *positions))

    def _run(self, method: Callable[..., Any], *given: Any) -> Any:
        # A subclass's layers may do what no recording would repeat.
        if type(self) is not BuiltIn or len(given[0]) % ROUND:
            return method(self, *given)
        return self._replays(method, self, *given)

    def _output(self, *positions: Any) -> Output:
        layout, size = layout_of(Positions(*positions)), len(positions[0])
        scores, estimates, summary = self.shape.definition.forward(self, layout)
        estimates = estimates[:size].float()
        shared = estimates[:, 1:] if self.forecasts else summary[:size]
        return Output(layout.logits(scores), estimates[:, 0], shared)

    @torch.no_grad()
    def guess(self, views: Rows) -> Floats:
        if not self.guesses:
            return super().guess(views)
        words = send(views, self.device)
        layout = layout_of(Positions(words, words.new_zeros(len(views))))
        return torch.as_tensor(self.shape.definition.guess(self, layout)).numpy(force=True)

    def with_targets(self, decisions: Decisions) -> Decisions:
        if not (self.forecasts and "forecasts" in vars(decisions)):
            return decisions
        foreseen = decisions.lambda_returns(decisions.forecasts, _FORECAST_LAMBDA, "outcomes")
        return decisions.add(foreseen=foreseen)

    def own_losses(
        self, shared: Any, batch: Decisions, value_weight: float, fresh: Fresh
    ) -> Losses:
        total, figures = super().own_losses(shared, batch, value_weight, fresh)
        if self.forecasts and "foreseen" in vars(batch):
            total = total + value_weight * (shared - batch.foreseen).square().sum(1)
        if any(w.requires_grad for name, w in self.named_parameters() if self.in_guess(name)):
            # Which decisions are kept depends on the hidden cards, so the guess draws its own.
            positions, held = fresh()
            loss, nats = self._run(BuiltIn._guess_loss, held, *positions)
            total, figures = total + loss, figures | {"guess_loss": nats}
        return total, figures

    def _guess_loss(self, held: Tensor, *positions: Any) -> tuple[Tensor, Tensor]:
        layout = layout_of(Positions(*positions))
        return self.shape.definition.guess_loss(self, layout, self.numbers(held))

    def in_guess(self, weight: str) -> bool:
        return self.guesses and weight.startswith("guess")

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        return self.get_submodule(name)(inputs)

    def sums(self, name: str, events: Any) -> Tensor:
        return sum_events(events, self.get_parameter(f"{name}.weight"))

    def numbers(self, values: Tensor) -> Any:
        values = values.detach().float() if values.is_floating_point() else values
        return values.numpy() if values.device.type == "cpu" else values

    def not_learning(self) -> AbstractContextManager[object]:
        return torch.no_grad()

    def relu(self, values: Tensor) -> Tensor:
        # In place is quicker, but a subclass's layer may need its own result for its gradient.
        return values.relu_() if type(self) is BuiltIn else values.relu()

    def swish(self, values: Tensor) -> Tensor:
        return nn.functional.hardswish(values)

    def gate(self, cards: Tensor, context: Tensor, layout: Any) -> tuple[Tensor, Tensor]:
        scores, pooled = layout.gate(cards, context.view(len(context), 3, -1))
        return scores, pooled.to(cards.dtype)

    def for_each_card(self, values: Tensor, layout: PackedTensors | Slots) -> Tensor:
        return layout.for_each_card(values)

    def dots(self, first: Tensor, second: Tensor) -> Tensor:
        return (first * second).sum(1)

    def rows(self, values: Tensor, which: Any) -> Tensor:
        return values.index_select(0, torch.as_tensor(which))


class CardScorer(BuiltIn):
    """The network of `network.kind: card-scorer`, as a class to build on."""

    def __init__(self, width: int = 128, depth: int = 1, card_width: int = 48) -> None:
        super().__init__(NetworkConfig(width=width, depth=depth, card_width=card_width))


class PlayReader(BuiltIn):
    """The network of `network.kind: play-reader`, as a class to build on."""

    def __init__(
        self, width: int = 128, depth: int = 1, card_width: int = 48, guess_width: int = 64
    ) -> None:
        sizes: dict[str, Any] = {"width": width, "depth": depth, "card_width": card_width}
        super().__init__(NetworkConfig(kind="play-reader", guess_width=guess_width, **sizes))
