"""One self-contained HTML page on training runs, with its plots and tables as files too."""

from .writing import write_report

__all__ = ["write_report"]
