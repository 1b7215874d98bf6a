"""One game of a record file, as a replay page."""

from collections.abc import Iterator
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from hearts_env import AgentError, InputError, Record
from hearts_env.agents.names import Entrant
from hearts_env.records import MAX_LINE_CHARACTERS, _check_length, _parse, _record_from
from hearts_env.textfile import open_text

from .page import page
from .review import review
from .server import guarded_app
from .words import printable


def pick_game(path: Path, wanted: int) -> tuple[Record, int]:
    """Game number `wanted`, from 1, and how many the file holds.

    The others are only counted: checking thousands of them would take many seconds.
    """
    record, games = None, 0
    for games, (line_number, line) in enumerate(_game_lines(path), 1):
        try:
            _check_length(line.removesuffix("\n"))
            if games in (1, wanted):  # The first tells a foreign file at once.
                game = _parse(_trimmed(line))
                record = _record_from(game) if games == wanted else None
        except InputError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from None
    if record is None:
        raise InputError(f"{path} has no game {wanted}: it holds {games or 'none'}")
    return record, games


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


def _game_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), "")
        yield from ((number, line) for number, line in enumerate(lines, 1) if _trimmed(line))


def _trimmed(line: str) -> str:
    return line.strip().strip("\ufeff\x1a").strip()
