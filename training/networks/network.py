"""The networks: from `Inputs` to logits over the 52 cards, and a value."""

import inspect

import torch
from torch import Tensor, nn

from hearts_env.agents.imports import import_reference, split_reference
from hearts_env.core.layout import Floats, Ints, Rows
from hearts_env.encoding.features_v1 import CARD_WIDTH, SCORES_AT, TABLE_WIDTH
from hearts_env.errors import InputError
from hearts_env.views import masks_of

from ..config.method import NetworkConfig
from ..kernels.decisions import card_places
from .inputs import Inputs

# Finite, so that 0 times its log-probability is 0; low enough that its probability is exactly 0.
ILLEGAL_LOGIT = -1e9


class CardScorer(nn.Module):
    """A trunk reads the table; one small network, shared by all cards, scores each candidate."""

    merges_alike = True  # Of cards that would play alike, only the lowest is a candidate.

    def __init__(self, width: int, depth: int, card_width: int, sees_scores: bool) -> None:
        super().__init__()
        self.card_width, self.sees_scores = card_width, sees_scores
        self.stem = nn.Linear(TABLE_WIDTH, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.context = nn.Linear(width, 2 * card_width)
        self.card_stem = nn.Linear(CARD_WIDTH, card_width, bias=False)
        self.card_block = nn.Linear(card_width, card_width)
        self.value = nn.Linear(width, 1)
        with torch.no_grad():
            self.context.weight *= 0.1
            self.value.weight *= 0.1
        self.forget_scores()

    @torch.no_grad()
    def forget_scores(self) -> None:
        """Zero the weights on the match score, so that showing it changes nothing until learned."""
        self.stem.weight[:, SCORES_AT:] = 0

    def encode(self, views: Rows, choices: Ints) -> Inputs:
        return Inputs.compact(views, choices, self.sees_scores)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        size = len(inputs)
        places = torch.from_numpy(card_places(inputs.choices, len(inputs.cards)))
        decision, place = places.to(inputs.cards.device)

        table = self.stem(inputs.tables).relu_()
        for block in self.blocks:
            table = table + block(table).relu_()
        shift, query = self.context(table).index_select(0, decision).split(self.card_width, 1)
        card = (self.card_stem(inputs.cards) + shift).relu_()
        card = card + self.card_block(card).relu_()
        scores = (card * query).sum(1).float() * 0.25

        logits = scores.new_full((52 * size + 1,), ILLEGAL_LOGIT).scatter_(0, place, scores)
        return logits[:-1].view(size, 52), self.value(table)[:size, 0].float()


class OwnNetwork(nn.Module):
    """Wraps a user's module, which maps `(observation, mask)` to `(logits, value)`."""

    merges_alike = False

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def encode(self, views: Rows, choices: Ints) -> Inputs:
        return Inputs.observations(views, choices)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        size = len(inputs)
        mask = torch.from_numpy(masks_of(inputs.choices)).to(inputs.tables.device, torch.bool)
        result = self.module(inputs.tables[:size], mask)
        shapes = [tuple(getattr(part, "shape", ())) for part in result]
        if shapes not in ([(size, 52), (size,)], [(size, 52), (size, 1)]):
            raise InputError(
                f"{type(self.module).__name__} must return logits of shape (n, 52) and values of "
                f"shape (n,); for n = {size} it returned {shapes[:3]}"
            )
        logits, value = result
        return logits.float().masked_fill(~mask, ILLEGAL_LOGIT), value.float().reshape(size)


Network = CardScorer | OwnNetwork


def module_of(reference: str) -> str:
    """What `--allow` must name for a network class: the part before its colon."""
    return (split_reference(reference) or (reference,))[0]


def build_network(shape: NetworkConfig, sees_scores: bool) -> Network:
    """A fresh network. If `shape` names a class, this imports it."""
    if shape.class_ is None:
        return CardScorer(shape.width, shape.depth, shape.card_width, sees_scores)
    factory = import_reference(shape.class_)
    try:
        inspect.signature(factory).bind(**shape.args)
    except TypeError as error:
        raise InputError(f"network.args do not suit {shape.class_}: {error}") from None
    module = factory(**shape.args)
    if not isinstance(module, nn.Module):
        raise InputError(f"network.class {shape.class_} must make a torch.nn.Module")
    return OwnNetwork(module)


@torch.no_grad()
def predict(network: Network, views: Rows, choices: Ints) -> tuple[Inputs, Floats, Floats]:
    """The inputs as the network took them, its logits and its values."""
    weight = next(network.parameters())
    inputs = network.encode(views, choices).to(weight.device, weight.dtype)
    logits, values = network(inputs)
    return inputs, logits.cpu().numpy(), values.cpu().numpy()
