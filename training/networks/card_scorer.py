"""A trunk reads the table; one small network, shared by all cards, scores each candidate."""

import numpy as np

from hearts_env.core.layout import Floats, Ints, Rows
from hearts_env.encoding.features_v1 import CARD_WIDTH, TABLE_WIDTH, write_features

from ..config.network import NetworkConfig
from .base import Array, Backend, Layer, no_guess

ENCODING = 1


def layers(shape: NetworkConfig) -> dict[str, Layer]:
    width, card_width = shape.width, shape.card_width
    return {
        "stem": Layer(TABLE_WIDTH, width),
        **{f"blocks.{block}": Layer(width, width) for block in range(shape.depth)},
        "context": Layer(width, 2 * card_width, gain=0.1),
        "card_stem": Layer(CARD_WIDTH, card_width, bias=False),
        "card_block": Layer(card_width, card_width),
        "value": Layer(width, 1, gain=0.1),
    }


def guess(net: Backend, views: Rows) -> Floats:
    return no_guess(views)


def forward(net: Backend, views: Rows, choices: Ints, owners: Ints) -> tuple[Array, Array, Array]:
    """Each candidate's score, and each view's value and summary. `owners` index the views."""
    tables, cards = blank_features(net, views, owners)
    write_features(views, choices, net.sees_scores, tables, cards)
    return score(net, net.linear("stem", net.array(tables)), cards, owners)


def blank_features(net: Backend, views: Rows, owners: Ints) -> tuple[Floats, Floats]:
    tables = np.zeros((net.padded(len(views)), TABLE_WIDTH), np.float32)
    return tables, np.zeros((len(owners), CARD_WIDTH), np.float32)


def score(net: Backend, stem: Array, cards: Floats, owners: Ints) -> tuple[Array, Array, Array]:
    table = net.relu(stem)
    for block in range(net.shape.depth):
        table = table + net.relu(net.linear(f"blocks.{block}", table))
    values = net.linear("value", table)[:, 0]
    if not len(owners):  # Only the values were asked for.
        return values[:0], values, table
    context, half = net.rows(net.linear("context", table), owners), net.shape.card_width
    card = net.relu(net.linear("card_stem", net.array(cards)) + context[:, :half])
    card = card + net.relu(net.linear("card_block", card))
    return net.dots(card, context[:, half:]) * 0.25, values, table
