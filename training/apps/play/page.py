"""Joins the files in `static/` into one page that loads nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from .scenes import Json

_TABLE_SCRIPTS = ("dom", "cards", "words", "table", "sheet", "coach")
_SCRIPTS = {
    "play": (*_TABLE_SCRIPTS, "review", "play"),
    "replay": (*_TABLE_SCRIPTS, "games", "hands", "replay"),
    "fault": ("dom", "games", "fault"),
}


def page(kind: str, data: Json | None = None) -> str:
    """One kind of page, with `data` for its script to read."""
    style = "".join(_read(f"{name}.css") for name in ("cards", "table", "page", "coach"))
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS[kind])
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template(_read("page.html")).substitute(
        policy=policy,
        style=style,
        body=_read(f"{kind}.html"),
        # With no "<" left, no name can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )


def _read(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
