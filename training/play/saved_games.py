"""One game of a record file, as a replay page."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from hearts_env import AgentError, InputError, Record
from hearts_env.agents.names import Entrant
from hearts_env.records import pick_game

from .page import page
from .review import review
from .server import guarded_app
from .words import printable


def replay_page(
    record: Record, number: int, games: int, entrant: Entrant | None, seed: int, linked: bool
) -> str:
    """`linked` adds links to the neighbouring games, which only a server can follow."""
    neighbours = {"‹ Previous game": number - 1, "Next game ›": number + 1} if linked else {}
    links = [{"text": t, "href": f"?game={n}"} for t, n in neighbours.items() if 1 <= n <= games]
    where = {"game": number, "games": games, "links": links}
    return page("replay", review(record, entrant, seed) | where)


def replay_app(path: Path, first_page: str, entrant: Entrant | None, seed: int) -> Starlette:
    async def show_game(request: Request) -> Response:
        asked = request.query_params.get("game")
        if asked is None:
            return HTMLResponse(first_page)
        try:
            if not (asked.isdecimal() and len(asked) < 10):
                raise InputError("game must be a number")
            record, games = pick_game(path, int(asked))
            return HTMLResponse(replay_page(record, int(asked), games, entrant, seed, linked=True))
        except (InputError, AgentError) as error:
            status = 404 if isinstance(error, InputError) else 502
            return PlainTextResponse(printable(str(error)), status)

    return guarded_app([Route("/", show_game)])
