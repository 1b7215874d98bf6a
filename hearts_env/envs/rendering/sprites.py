"""Cards as small images. Suits are drawn as shapes, so no system font is needed."""

from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...cards import CLUBS, DIAMONDS, HEARTS, RANKS

CARD_WIDTH, CARD_HEIGHT = 60, 84
INK, PAPER, GOLD = "#1d232b", "#ffffff", "#f2c14e"
_RED, _BACK, _EDGE, _DIMMED = "#c4232d", "#2b4a7d", "#6b7480", "#b9c2bf"
_FINE = 4  # Pillow does not smooth the edges of shapes, so they are drawn larger and shrunk.

Box = tuple[float, float, float, float]


@cache
def font(size: int) -> Any:
    """Pillow's own typeface."""
    return ImageFont.load_default(size)


@cache
def panel(
    width: int, height: int, radius: int, fill: str, outline: str = "", line: int = 1
) -> Image.Image:
    """A smooth rounded rectangle."""
    image, _ = _blank(width, height, radius, fill, outline or fill, line)
    return image.reduce(_FINE)


@cache
def card_face(card: int, dimmed: bool = False) -> Image.Image:
    image, draw = _blank(CARD_WIDTH, CARD_HEIGHT, 6, _DIMMED if dimmed else PAPER, _EDGE)
    suit, rank = card // 13, RANKS[card % 13].replace("T", "10")
    colour = _RED if suit in (DIAMONDS, HEARTS) else INK
    x = 11 * _FINE
    letters = [(x - 4.5 * _FINE, "1"), (x + 3.2 * _FINE, "0")] if rank == "10" else [(x, rank)]
    for at, letter in letters:
        draw.text((at, 19 * _FINE), letter, colour, font(17 * _FINE), "ms", stroke_width=2)
    _suit(draw, suit, 11, 31, 7, colour)
    _suit(draw, suit, 41, 61, 14, colour)
    return image.reduce(_FINE)


@cache
def card_back() -> Image.Image:
    image, draw = _blank(CARD_WIDTH, CARD_HEIGHT, 6, PAPER, _EDGE)
    inner = _fine((4, 4, CARD_WIDTH - 4, CARD_HEIGHT - 4))
    draw.rounded_rectangle(inner, 3 * _FINE, _BACK)
    _suit(draw, HEARTS, CARD_WIDTH / 2, CARD_HEIGHT / 2, 10, "#6f8dc0")
    return image.reduce(_FINE)


def _fine(box: Box) -> list[float]:
    return [edge * _FINE for edge in box]


def _blank(
    width: int, height: int, radius: int, fill: str, outline: str, line: int = 1
) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (width * _FINE, height * _FINE))
    draw = ImageDraw.Draw(image)
    box = (0, 0, image.width - 1, image.height - 1)
    draw.rounded_rectangle(box, radius * _FINE, fill, outline, line * _FINE)
    return image, draw


def _suit(
    draw: ImageDraw.ImageDraw, suit: int, x: float, y: float, radius: float, colour: str
) -> None:
    for shape in _suit_shapes(suit):
        points = (complex(x, y) + radius * shape) * _FINE
        draw.polygon([(point.real, point.imag) for point in points], colour)


def _suit_shapes(suit: int) -> list[Any]:
    """Outlines as complex numbers within about 1 of the origin; +1j is down."""
    angle = np.linspace(0, 2 * np.pi, 120)
    sin, cos = np.sin(angle), np.cos(angle)
    if suit == DIAMONDS:
        return [0.8 * np.sign(cos) * abs(cos) ** 2.3 + 1.05j * np.sign(sin) * abs(sin) ** 2.3]
    circle = cos + 1j * sin
    lobes = [side * 0.46 - 0.42j + 0.5 * circle for side in (-1, 1)]
    heart = [
        *lobes,
        np.array([-0.85 - 0.11j, -0.4j, 0.85 - 0.11j, 0.38 + 0.46j, 1j, -0.38 + 0.46j]),
    ]
    if suit == HEARTS:
        return heart
    down = np.linspace(0, 1, 12)
    edge = 0.06 + 0.3 * down**3 + 1j * down
    stem = np.concatenate([edge, -edge[::-1].conj()])
    if suit == CLUBS:
        leaves = [centre + 0.44 * circle for centre in (-0.56j, -0.52 + 0.2j, 0.52 + 0.2j)]
        return [*leaves, 0.25 * circle, stem]
    return [*(0.92 * part.real - 0.86j * part.imag - 0.19j for part in heart), stem]
