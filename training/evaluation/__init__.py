"""Judging agents on duplicate deals: one against another, or many in a table."""

from .head_to_head import evaluate
from .result import Evaluation

__all__ = ["Evaluation", "evaluate"]
