"""The lines of the bot protocol: a request with a view, and a reply with a card or an error."""

import json
import zlib
from typing import Any

from ...cards import card_name, parse_card
from ...checks import whole_number
from ...errors import AgentError, InputError, brief
from ...files.jsonlines import check_format, parse_line
from ...game.view import SeatView
from ..entrant import legal_choice

FORMAT = "hearts-env-bot"
VERSION = 1
MAX_LINE_BYTES = 100_000  # The longest view takes about 3,000.


def write_request(view: SeatView, seed: int) -> bytes:
    return _line({"format": FORMAT, "version": VERSION, "seed": seed, "view": view.to_dict()})


def read_request(line: bytes) -> tuple[SeatView, int]:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"a request may have at most {MAX_LINE_BYTES:,} bytes")
    request = parse_line(line.decode("utf-8-sig", "replace").strip(), "request")
    check_format(request, "request", FORMAT, VERSION)
    view = SeatView.from_dict(request.get("view"))
    if not view.legal:
        raise InputError("this seat has no move to make: it is not its turn")
    if request.get("seed") is None:  # One fixed seed would give every view the same draws.
        return view, zlib.crc32(write_request(view, 0))
    return view, whole_number("seed", request["seed"], 0, 2**63 - 1)


def write_reply(answer: int | Exception) -> bytes:
    return _line({"card": card_name(answer)} if isinstance(answer, int) else {"error": str(answer)})


def read_reply(name: str, view: SeatView, line: bytes) -> int:
    """A legal card, or an `AgentError` for the bot of this name."""
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    if isinstance(reply, dict) and reply.get("error"):
        raise AgentError(name, f"answered with the error {str(reply['error'])[:500]!r}")
    if not isinstance(reply, dict) or "card" not in reply:
        raise AgentError(
            name,
            f'printed {shown(line)}, which is no reply such as {{"card": "QS"}}; '
            "other output belongs on standard error",
        )
    try:
        card = parse_card(reply["card"])
    except InputError as error:
        raise AgentError(name, f"chose no card: {error}") from None
    return legal_choice(name, view, card)


def shown(line: bytes) -> str:
    return brief(line.decode(errors="replace").strip())


def _line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, check_circular=False).encode() + b"\n"
