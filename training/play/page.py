"""Joins the files in `static/` into one page that loads nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from .scenes import Json

_SHARED_SCRIPTS = ("dom.js", "cards.js", "words.js", "table.js", "sheet.js")


def page(kind: str, data: Json | None = None) -> str:
    """The "play" or the "replay" page, with `data` for its script to read."""
    style = _read("cards.css") + _read("table.css") + _read("page.css")
    script = "\n".join(map(_read, (*_SHARED_SCRIPTS, f"{kind}.js")))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template(_read("page.html")).substitute(
        policy=policy + ("; connect-src 'self'" if kind == "play" else ""),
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
