"""A scene as plain ASCII, which any terminal or log can hold."""

from ...cards import card_name, card_names
from ...game.scene import Plays, Scene
from .captions import seat_name, status, title


def as_text(scene: Scene) -> str:
    view = scene.view
    lines = [f"{title(scene)}: {status(scene)}", f"  {'seat':8}  score  hand  cards"]
    for number, seat in enumerate(scene.seats):
        cards = " ".join(["##"] * seat.held) if seat.cards is None else card_names(seat.cards)
        mark = ">" if number == view.turn else " "
        totals = f"{seat.score:5}  {seat.hand_points:4}"
        lines.append(f"{mark} {seat_name(number)}  {totals}  {cards}".rstrip())
    details = {
        f"Passed by {seat_name(view.seat)}": card_names(view.passed),
        f"Received by {seat_name(view.seat)}": card_names(view.received),
        "Last trick": scene.last_trick and _plays(scene.last_trick.plays),
        "Trick": _plays(view.trick),
        "Legal": card_names(view.legal),
    }
    return "\n".join([*lines, *(f"{label}: {text}" for label, text in details.items() if text)])


def _plays(plays: Plays) -> str:
    return ", ".join(f"{seat_name(seat)} {card_name(card)}" for seat, card in plays)
