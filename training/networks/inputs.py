"""A network's input for many decisions, built from views alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from hearts_env.core.layout import Ints, Rows
from hearts_env.encoding.features_v1 import CARD_WIDTH, TABLE_WIDTH, write_features
from hearts_env.encoding.observation import OBSERVATION_SIZE, write_observations

from ..kernels.decisions import chosen_rows, first_rows


def padded(rows: int) -> int:
    """One of a few sizes: in bfloat16, each new shape of a product compiles a new routine."""
    step = max(16, 1 << max(rows.bit_length() - 5, 0))
    return -(-rows // step) * step


@dataclass(frozen=True)
class Inputs:
    """`tables` has a row for each decision, and `cards` one for each of its candidates in turn.

    Both may end in padding rows.
    """

    choices: Ints  # The candidate cards of each decision, as a set.
    tables: torch.Tensor
    cards: torch.Tensor

    @classmethod
    def compact(cls, views: Rows, choices: Ints, with_scores: bool) -> "Inputs":
        tables = np.zeros((padded(len(views)), TABLE_WIDTH), np.float32)
        cards = np.zeros((padded(int(first_rows(choices)[-1])), CARD_WIDTH), np.float32)
        write_features(views, choices, with_scores, tables, cards)
        return cls(choices, torch.from_numpy(tables), torch.from_numpy(cards))

    @classmethod
    def observations(cls, views: Rows, choices: Ints) -> "Inputs":
        tables = np.empty((len(views), OBSERVATION_SIZE), np.float32)
        write_observations(views, tables)
        return cls(choices, torch.from_numpy(tables), torch.zeros(int(first_rows(choices)[-1]), 0))

    @classmethod
    def join(cls, parts: Sequence["Inputs"]) -> "Inputs":
        return cls(
            np.concatenate([part.choices for part in parts]),
            torch.cat([part.tables[: len(part)] for part in parts]),
            torch.cat([part.cards[: part._starts[-1]] for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.choices)

    @cached_property
    def _starts(self) -> Ints:
        return first_rows(self.choices)

    def to(self, device: torch.device, dtype: torch.dtype) -> "Inputs":
        return Inputs(self.choices, self.tables.to(device, dtype), self.cards.to(device, dtype))

    def take(self, decisions: Ints) -> "Inputs":
        choices, device = self.choices[decisions], self.tables.device
        table_rows = np.resize(decisions, padded(len(decisions)))
        card_rows = chosen_rows(self._starts, decisions, padded(int(first_rows(choices)[-1])))
        return Inputs(
            choices,
            self.tables.index_select(0, torch.from_numpy(table_rows).to(device)),
            self.cards.index_select(0, torch.from_numpy(card_rows).to(device)),
        )
