"""The words that the text and the picture share."""

from ...game.scene import Scene
from ...game.view import board_of


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def title(scene: Scene) -> str:
    view, rules = scene.view, scene.view.rules
    if board_of(view, "one_hand"):
        return rules.variant.title()
    length = f" of {rules.rounds}" if rules.rounds else f", playing to {rules.target}"
    length = ", playing off a tie" if board_of(view, "playing_off") else length
    return f"{rules.variant.title()}, hand {view.hand_number + 1}{length}"


def status(scene: Scene) -> str:
    view = scene.view
    if view.turn is None:
        if board_of(view, "truncated"):
            return "The match is cut off"
        return "Won by " + ", ".join(map(seat_name, scene.winners))
    mover = seat_name(view.turn)
    if view.passing:
        receiver = seat_name((view.turn + view.pass_offset) % view.rules.players)
        return f"{mover} to pass to {receiver}"
    broken = "; hearts are broken" if view.hearts_broken and view.rules.must_break_hearts else ""
    return f"{mover} to {'play' if view.trick else 'lead'}{broken}"
