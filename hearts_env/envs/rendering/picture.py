"""A scene as a picture of a card table, with the viewer at the near edge."""

import cmath
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...game.scene import Scene
from .captions import seat_name, status, title
from .sprites import CARD_HEIGHT, CARD_WIDTH, GOLD, INK, PAPER, card_back, card_face, font, panel

WIDTH, HEIGHT = 960, 672
_HEADER = 44
_FELT, _RIM, _PLATE = "#2a6b4f", "#1b4634", "#173b2c"
_CENTRE = complex(WIDTH / 2, 340)
_NEAR, _FAR = (480, 555), (480, 118)
# The middle of each hand, by table size, leftwards from the viewer.
_PLACES = {
    3: (_NEAR, (240, 140), (720, 140)),
    4: (_NEAR, (185, 318), _FAR, (775, 318)),
    5: (_NEAR, (180, 365), (290, 125), (670, 125), (780, 365)),
    6: (_NEAR, (170, 430), (170, 205), _FAR, (790, 205), (790, 430)),
}
_OVERLAP, _NEAR_OVERLAP, _BACK_OVERLAP = 21, 27, 14


def as_picture(scene: Scene) -> NDArray[np.uint8]:
    image, view = _empty_table().copy(), scene.view
    draw = ImageDraw.Draw(image)
    draw.text((22, 29), title(scene), INK, font(20), "ls")
    draw.text((WIDTH - 22, 29), status(scene), INK, font(18), "rs")
    for place, (x, y) in enumerate(_PLACES[view.rules.players]):
        seat = (view.seat + place) % view.rules.players
        _draw_hand(image, scene, seat, x, y)
        _draw_plate(image, scene, seat, x, y + CARD_HEIGHT // 2 + 26)
    _draw_trick(image, scene)
    return np.array(image)


@cache
def _empty_table() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    felt = panel(WIDTH - 16, HEIGHT - _HEADER - 8, 70, _FELT, _RIM, 8)
    image.paste(felt, (8, _HEADER), felt)
    return image


def _place(image: Image.Image, sprite: Image.Image, x: float, y: float) -> None:
    image.paste(sprite, (round(x - sprite.width / 2), round(y - sprite.height / 2)), sprite)


def _draw_hand(image: Image.Image, scene: Scene, number: int, x: int, y: int) -> None:
    seat, near = scene.seats[number], number == scene.view.seat
    if seat.cards is None:
        sprites, step = [card_back()] * seat.held, _BACK_OVERLAP
    else:
        legal = scene.view.legal if near else ()
        sprites = [card_face(card, bool(legal) and card not in legal) for card in seat.cards]
        step = _NEAR_OVERLAP if near else _OVERLAP
    for position, sprite in enumerate(sprites):
        _place(image, sprite, x + int(step * (position - (len(sprites) - 1) / 2) // 1), y)


def _draw_plate(image: Image.Image, scene: Scene, number: int, x: int, y: int) -> None:
    seat, to_act = scene.seats[number], number == scene.view.turn
    text = f"{seat_name(number)}     hand {seat.hand_points}     score {seat.score}"
    width = max(230, 2 * round(font(16).getlength(text) / 2) + 28)
    _place(image, panel(width, 30, 15, GOLD if to_act else _PLATE), x, y)
    ImageDraw.Draw(image).text((x, y + 5), text, INK if to_act else PAPER, font(16), "ms")


def _draw_trick(image: Image.Image, scene: Scene) -> None:
    """The trick being played; between tricks, the last one, with the winning card ringed."""
    view, players = scene.view, scene.view.rules.players
    reach = 66 if players <= 4 else 88
    last = None if view.trick else scene.last_trick
    for seat, card in last.plays if last else view.trick:
        towards = cmath.rect(reach, cmath.tau * (0.25 + (seat - view.seat) / players))
        at = _CENTRE + complex(towards.real * 1.1, towards.imag)
        x, y = round(at.real), round(at.imag)
        if last and seat == last.winner:
            _place(image, panel(CARD_WIDTH + 8, CARD_HEIGHT + 8, 9, GOLD), x, y)
        _place(image, card_face(card), x, y)
