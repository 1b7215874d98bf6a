"""Advice as lines of text."""

from collections.abc import Sequence

from hearts_env.cards import SUITS

from ..play.console import shown
from ..play.scenes import Json
from ..play.words import printable


def advice_text(advice: Json) -> str:
    view, agent = advice["view"], printable(advice["agent"])
    choice = (
        f"pass {shown(advice['pass'])}" if advice["pass"] else f"play {shown([advice['card']])}"
    )
    parts = [f"You hold {shown(view['hand'])}\n{agent} would {choice}"]
    if len(advice["choices"]) > 1:
        parts.append(_choices(advice))
    else:
        parts[0] += " (your legal cards all play alike)" if view["legal"][1:] else " (forced)"
    if not advice["pass"]:
        parts.append(_others(advice))
    return "\n\n".join(parts)


def _choices(advice: Json) -> str:
    rows = [
        (
            shown(choice["cards"], " or "),
            _percent(choice["probability"]),
            f"{choice['cost']:.1f} +/- {choice['error']:.1f}" if rank else "best",
        )
        for rank, choice in enumerate(advice["choices"])
    ]
    head = ("Passing next" if advice["pass"] else "Choice", "Probability", "Cost in points")
    source = f"Costs are from {advice['deals']:,} deals played by {printable(advice['priced_by'])}."
    own = next(choice for choice in advice["choices"] if advice["card"] in choice["cards"])
    if own["cost"] > own["error"] and not advice["pass"]:
        source += f"\n  On those deals, {rows[0][0]} did clearly better than the agent's choice."
    return f"{_table([head, *rows])}\n  {source}"


def _others(advice: Json) -> str:
    head = ("Chance that", f"holds {shown(['QS'])}", *(f"has no {shown([suit])}" for suit in SUITS))
    rows = [
        (other["name"], *map(_percent, (other["queen_of_spades"], *other["void"].values())))
        for other in advice["others"]
    ]
    return _table([head, *rows])


def _percent(chance: float) -> str:
    """Rounding never makes a certainty."""
    chance = round(chance, 6)
    return "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join((f"  {label:<{first}}", *map(str.rjust, cells, widths)))
        for label, *cells in rows
    )
