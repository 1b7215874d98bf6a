"""The report as HTML. Every piece of text goes through `escape` here, and nowhere else."""

import base64
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

SIGNATURE = '<meta name="generator" content="hearts report">'
FILES_TAG = '<meta name="files" content="{}">'

_MAX_PHONE_COLUMNS = 3  # On a narrow screen, each row of a wider table becomes a paragraph.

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
img { display: block; width: 100%; max-width: 735px; }
img.wide { max-width: none; }
.table { overflow-x: auto; margin-bottom: 1rem; }
table { border-collapse: collapse; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 1.4rem 0.3rem 0; text-align: left; border-bottom: 1px solid #e8ebee; }
td { overflow-wrap: anywhere; }
td:first-child { min-width: 6.5rem; max-width: 28rem; }
th { border-bottom-color: #8a939c; }
td:last-child { min-width: 6rem; }
.figure { text-align: right; white-space: nowrap; }
a { color: #0061a0; margin-right: 0.6rem; }
.files { font-size: 0.9rem; }
summary { cursor: pointer; margin-bottom: 0.5rem; }
@media (max-width: 760px) {
  img, img.wide { max-width: 28rem; }
  th, td { padding-right: 0.5rem; }
  table { font-size: 0.82rem; }
}
@media (max-width: 900px) {
  .stacked, .stacked tbody { display: block; }
  .stacked tr { display: flex; flex-wrap: wrap; gap: 0 0.5rem; padding: 0.4rem 0;
                border-bottom: 1px solid #e8ebee; }
  .stacked tr:first-child, .stacked td:empty { display: none; }
  .stacked td { border: 0; padding-block: 0; min-width: 0; text-align: left; }
  .stacked td:first-child { flex-basis: 100%; max-width: none; font-weight: 600; }
  .stacked td + td::before { content: attr(data-header) ": "; color: #4a545e; }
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
        self._link(f"{stem}.png", f"{stem}.svg")

    def attach(self, files: Mapping[str, bytes]) -> None:
        self.files |= files
        self._link(*files)

    def _link(self, *names: str) -> None:
        links = (f'<a href="{escape(name)}">{escape(name)}</a>' for name in names)
        self._parts.append(f'<p class="files">{" ".join(links)}</p>')

    def table(
        self,
        headers: Sequence[str],
        rows: Iterable[Sequence[object]],
        figures: Collection[int] = (),
        folded_under: str = "",
    ) -> None:
        """`figures` are the positions of the columns that hold numbers."""

        def cell(tag: str, column: int, content: object) -> str:
            kind = ' class="figure"' * (column in figures)
            header = f' data-header="{escape(headers[column])}"' * stacked
            return f"<{tag}{kind}{header}>{escape(str(content))}</{tag}>"

        def line(tag: str, cells: Sequence[object]) -> str:
            return f"<tr>{''.join(cell(tag, *numbered) for numbered in enumerate(cells))}</tr>"

        stacked = len(headers) > _MAX_PHONE_COLUMNS
        lines = "\n".join([line("th", headers), *(line("td", row) for row in rows)])
        table = f'<div class="table"><table class="{"stacked" * stacked}">\n{lines}\n</table></div>'
        if folded_under:
            table = f"<details><summary>{escape(folded_under)}</summary>{table}</details>"
        self._parts.append(table)

    def html(self) -> str:
        return "\n".join([_HEAD, FILES_TAG.format(" ".join(self.files)), *self._parts, "</html>\n"])
