"""The report as HTML. Every piece of text goes through `escape` here, and nowhere else."""

import base64
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from html import escape

SIGNATURE = '<meta name="generator" content="hearts report">'
FILES_TAG = '<meta name="files" content="{}">'

_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
{SIGNATURE}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""
_STYLE = """<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1d232a; background: #fff;
       max-width: 1050px; margin: 1.2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; line-height: 1.25; margin: 0 0 0.8rem; overflow-wrap: anywhere; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 0.4rem;
     border-top: 1px solid #dde1e6; padding-top: 1rem; }
h3 { font-size: 1.05rem; margin: 1.6rem 0 0.4rem; overflow-wrap: anywhere; }
p { color: #4a545e; max-width: 52rem; margin: 0.4rem 0 1rem; overflow-wrap: break-word; }
p strong { display: block; color: #1d232a; }
.verdict { color: #1d232a; font-size: 1.1rem;
           border-left: 4px solid #0072b2; padding-left: 0.8rem; }
img { display: block; width: 100%; max-width: 735px; margin-bottom: 1rem; }
img.wide { max-width: none; }
.table { overflow-x: auto; margin-bottom: 1rem; }
table { border-collapse: collapse; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 1.4rem 0.3rem 0; text-align: left; border-bottom: 1px solid #e8ebee; }
td:first-child { overflow-wrap: break-word; min-width: 6rem; max-width: 28rem; }
th { border-bottom-color: #8a939c; }
td:last-child { min-width: 6rem; }
.figure { text-align: right; white-space: nowrap; }
summary { cursor: pointer; margin-bottom: 0.5rem; }
@media (max-width: 760px) {
  img, img.wide { max-width: 28rem; }
  th, td { padding-right: 0.5rem; }
  table { font-size: 0.82rem; }
  td:first-child { max-width: 7rem; }
  td.figure:last-child { white-space: normal; min-width: 0; }
}
</style>
"""


@dataclass(frozen=True)
class Picture:
    png: bytes
    svg: bytes
    narrow_svg: bytes  # The same panels in one column, so that a phone need not shrink them.
    wide: bool


class Page:
    """Built from top to bottom. `files` holds what is saved beside it, by name."""

    def __init__(self, title: str) -> None:
        self.files: dict[str, bytes] = {}
        self._parts = [f"<title>{escape(title)}</title>", _STYLE, f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def verdict(self, text: str) -> None:
        self._parts.append(f'<p class="verdict">{escape(text)}</p>')

    def text(self, text: str, lead: str = "") -> None:
        self._parts.append(f"<p>{lead and f'<strong>{escape(lead)}</strong> '}{escape(text)}</p>")

    def image(self, stem: str, picture: Picture, description: str) -> None:
        self.files |= {f"{stem}.png": picture.png, f"{stem}.svg": picture.svg}
        usual, narrow = (
            f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            for svg in (picture.svg, picture.narrow_svg)
        )
        self._parts.append(
            f'<picture><source media="(max-width: 760px)" srcset="{narrow}">'
            f'<img class="{"wide" * picture.wide}" alt="{escape(description)}" src="{usual}">'
            "</picture>"
        )

    def table(
        self,
        headers: Sequence[str],
        rows: Iterable[Sequence[object]],
        figures: Collection[int] = (),
        folded_under: str = "",
    ) -> None:
        """`figures` are the positions of the columns that hold numbers."""

        def line(tag: str, cells: Sequence[object]) -> str:
            starts = [f'{tag} class="figure"' if n in figures else tag for n in range(len(cells))]
            pairs = zip(starts, cells, strict=True)
            return f"<tr>{''.join(f'<{start}>{escape(str(c))}</{tag}>' for start, c in pairs)}</tr>"

        lines = "\n".join([line("th", headers), *(line("td", row) for row in rows)])
        table = f'<div class="table"><table>\n{lines}\n</table></div>'
        if folded_under:
            table = f"<details><summary>{escape(folded_under)}</summary>{table}</details>"
        self._parts.append(table)

    def html(self) -> str:
        return "\n".join([_HEAD, FILES_TAG.format(" ".join(self.files)), *self._parts, "</html>\n"])
