"""Any agent as a bot, for another program to call."""

from typing import BinaryIO

import numpy as np

from ...errors import AgentError, InputError
from ...game.game import Game
from ...game.view import SeatView
from ...game.views import Views
from ..entrant import Entrant, Seat, blaming, legal_choice
from .protocol import MAX_LINE_BYTES, read_request, write_reply


def serve(entrant: Entrant, requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer each line that is not blank with one line, until the requests end."""
    _warm_up(entrant)
    while line := requests.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = requests.readline(MAX_LINE_BYTES + 1)
        if line.strip() or len(line) > MAX_LINE_BYTES:
            try:
                replies.write(write_reply(choose_afresh(entrant, *read_request(line))))
            except (InputError, AgentError) as error:
                replies.write(write_reply(error))
            replies.flush()


def _warm_up(entrant: Entrant) -> None:
    """Compile before the first reply, since callers allow less time for the later ones."""
    game = Game(seed=0)
    for move in range(20):
        if move in (0, 19):
            view = SeatView.from_dict(game.view().to_dict())
            if not entrant.users_code:
                choose_afresh(entrant, view, 0)
        game.play(game.legal[0])


def choose_afresh(entrant: Entrant, view: SeatView, seed: int) -> int:
    """The agent's card for a view that stands alone, with no memory of the game before it."""
    if not entrant.batched:
        return Seat(entrant, seed & 0x7FFFFFFF).act(view)
    with blaming(entrant.name), entrant.at_home():
        (choice,) = entrant.agent.act_batch(Views.of(view), np.array([seed]))
    return legal_choice(entrant.name, view, choice)
