"""Judging agents on duplicate deals: one against another, or many in a table."""

from .head_to_head import evaluate
from .ranking import rank
from .result import Evaluation
from .standings import Ranking

__all__ = ["Evaluation", "Ranking", "evaluate", "rank"]
