"""How large a game is, and whether it can be walked whole."""

import math

import numpy as np

from hearts_env import Rules
from hearts_env.core.layout import HAND_OVER, Ints, Rows, blank_table
from hearts_env.core.stepping import legal_sets, make_moves
from hearts_env.game.views import masks_of

from .kernels import deal_out

MAX_STARTS = 500_000  # Until a card is played, all deals and passes are in memory at once.
MAX_LINES = 200_000_000
_PROBES = 2000


def tables_for(rules: Rules, deals: Ints, cycle_position: int) -> Rows:
    tables = blank_table(rules).repeat(len(deals))
    deal_out(tables, deals, cycle_position)
    return tables


def why_not_exact(rules: Rules) -> str | None:
    """Why this game has no exact exploitability, or None if it has. It answers at once."""
    if rules.teams:
        return (
            f"{rules} has teams, and the best response of partners who cannot see each other's "
            "cards cannot be found one view at a time"
        )
    cards, size = len(rules.deck), rules.hand_size
    deals = math.prod(math.comb(cards - seat * size, size) for seat in range(rules.players))
    passes = math.perm(size, rules.pass_count) ** rules.players if any(rules.pass_cycle) else 1
    has, limit = f"{_about(deals)} deals", MAX_STARTS
    if deals * passes <= MAX_STARTS:
        lines = deals * _lines_per_deal(rules)
        if lines <= MAX_LINES:
            return None
        has, limit = f"{has} and about {_about(float(f'{lines:.2g}'))} lines of play", MAX_LINES
    elif deals <= MAX_STARTS:
        has += f", or {_about(deals * passes)} with every way to pass"
    return (
        f"{rules} is too large to walk whole: it has {has}, and the limit is {limit:,}. "
        "The variants tiny and mini are small enough"
    )


def _about(number: float) -> str:
    return f"{number:,.0f}" if number < 1e12 else f"{number:.1e}"


def _lines_per_deal(rules: Rules) -> float:
    """Knuth's estimate: the mean product of the numbers of legal cards along random lines."""
    random, deck, total = np.random.default_rng(0), np.array(rules.deck), 0.0
    shuffled = random.permuted(np.tile(1 << deck, (_PROBES, 1)), axis=1)
    dealt = shuffled[:, : rules.players * rules.hand_size]
    deals = dealt.reshape(_PROBES, rules.players, -1).sum(axis=2)
    for position in range(len(rules.pass_cycle)):
        tables, lines = tables_for(rules, deals, position), np.ones(_PROBES)
        while tables["board"]["phase"][0] < HAND_OVER:
            legal = masks_of(legal_sets(tables))
            lines *= legal.sum(axis=1)
            cards = (legal * (1 + random.random(legal.shape))).argmax(axis=1)
            make_moves(tables, np.arange(_PROBES), cards)
        total += lines.mean()
    return total
