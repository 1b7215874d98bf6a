"""A scene as plain ASCII, which any terminal or log can hold."""

from ...cards import card_name, card_names
from .scene import Plays, Scene, seat_name


def as_text(scene: Scene) -> str:
    view = scene.view
    lines = [f"{scene.title}: {scene.status}", f"  {'seat':8}  score  hand  cards"]
    for number, seat in enumerate(scene.seats):
        cards = " ".join(["##"] * seat.held) if seat.cards is None else card_names(seat.cards)
        mark = ">" if number == view.turn else " "
        lines.append(f"{mark} {seat.name}  {seat.score:5}  {seat.hand_points:4}  {cards}".rstrip())
    details = {
        f"Passed by {seat_name(view.seat)}": card_names(view.passed),
        f"Received by {seat_name(view.seat)}": card_names(view.received),
        "Last trick": _plays(scene.last_trick),
        "Trick": _plays(view.trick),
        "Legal": card_names(view.legal),
    }
    return "\n".join([*lines, *(f"{label}: {text}" for label, text in details.items() if text)])


def _plays(plays: Plays) -> str:
    return ", ".join(f"{seat_name(seat)} {card_name(card)}" for seat, card in plays)
