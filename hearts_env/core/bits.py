"""Card sets as 64-bit integers. They stay signed: mixing in uint64 makes Numba use floats."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..cards import CLUBS, HEARTS, QUEEN_OF_SPADES
from .jit import kernel
from .layout import Row

ONE_SUIT = (1 << 13) - 1
ALL_CLUBS = ONE_SUIT << 13 * CLUBS
ALL_HEARTS = ONE_SUIT << 13 * HEARTS
QUEEN = 1 << QUEEN_OF_SPADES


def _bit_instruction(emit: Any) -> Any:
    def typed(typing_context: Any, cards: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(types.boolean, False))

        return types.int64(types.int64), generate

    return intrinsic(typed)


count = _bit_instruction(lambda builder, cards, _: builder.ctpop(cards))
lowest = _bit_instruction(lambda builder, cards, undefined: builder.cttz(cards, undefined))
_leading_zeros = _bit_instruction(lambda builder, cards, undefined: builder.ctlz(cards, undefined))


@kernel
def highest(cards: int) -> int:
    return 63 - _leading_zeros(cards)


@kernel
def suit_of(card: int) -> int:
    """`card // 13`, without the care for negative numbers."""
    return card * 20 >> 8


@kernel
def suit_cards(suit: int) -> int:
    return ONE_SUIT << 13 * suit


@kernel
def below(card: int) -> int:
    """The lower cards of the card's suit."""
    return suit_cards(suit_of(card)) & (1 << card) - 1


@kernel
def above(card: int) -> int:
    """The higher cards of the card's suit."""
    return suit_cards(suit_of(card)) & -(2 << card)


def _drop_lowest(cards: int, n: int) -> int:
    for _ in range(n):
        cards &= cards - 1
    return cards


@intrinsic
def _without_lowest(typing_context: Any, cards: Any, n: Any) -> Any:
    """One instruction where the processor has it: a loop of random length is mispredicted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if "+bmi2" not in context.codegen().magic_tuple()[-1].split(","):
            return context.compile_internal(builder, _drop_lowest, signature, arguments)
        cards, n = arguments
        kind = ir.FunctionType(cards.type, [cards.type] * 2)
        deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
        return builder.call(deposit, [builder.shl(cards.type(-1), n), cards])

    return types.int64(types.int64, types.int64), generate


@kernel
def nth_card(cards: int, n: int) -> int:
    return lowest(_without_lowest(cards, n))


@kernel
def worth(rules: Row, cards: int) -> int:
    total = 0
    cards &= rules.penalty_cards | rules.bonus_cards
    while cards:
        total += rules.points[lowest(cards)]
        cards &= cards - 1
    return total


@kernel
def seat_after(rules: Row, seat: int, offset: int) -> int:
    """`(seat + offset) % players` for an offset from 0 to players, without the slow division."""
    seat += offset
    return seat - rules.players if seat >= rules.players else seat


@kernel
def side_of(rules: Row, seat: int) -> int:
    return seat - rules.sides if seat >= rules.sides else seat
