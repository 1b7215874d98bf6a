"""The report as HTML. Every piece of text goes through `escape` here, and nowhere else."""

import base64
from collections.abc import Collection, Iterable, Sequence
from html import escape

SIGNATURE = '<meta name="generator" content="hearts report">'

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
       max-width: 1050px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.7rem; overflow-wrap: anywhere; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 0.4rem;
     border-top: 1px solid #dde1e6; padding-top: 1rem; }
p { color: #4a545e; max-width: 52rem; margin: 0.4rem 0 1rem; overflow-wrap: break-word; }
img { width: 100%; }
.table { overflow-x: auto; margin-bottom: 1rem; }
table { border-collapse: collapse; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 1.4rem 0.3rem 0; text-align: left; border-bottom: 1px solid #e8ebee; }
th { border-bottom-color: #8a939c; }
.figure { text-align: right; white-space: nowrap; }
summary { cursor: pointer; margin-bottom: 0.5rem; }
</style>
"""


class Page:
    """Built from top to bottom. `images` holds the plots, by the names of their files."""

    def __init__(self, title: str) -> None:
        self.images: dict[str, bytes] = {}
        self._parts = [
            _HEAD,
            f"<title>{escape(title)}</title>",
            _STYLE,
            f"<h1>{escape(title)}</h1>",
        ]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def image(self, file_name: str, png: bytes, description: str) -> None:
        self.images[file_name] = png
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        self._parts.append(f'<img alt="{escape(description)}" src="{source}">')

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
        return "\n".join([*self._parts, "</html>\n"])
