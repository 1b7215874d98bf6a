"""One self-contained HTML page on training runs, with its plots as PNG files too."""

from .writing import write_report

__all__ = ["write_report"]
