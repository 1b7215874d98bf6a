"""The games of a record file, which may be replaced while it is being served."""

from functools import lru_cache
from pathlib import Path

from hearts_env import Record
from hearts_env.game.records import pick_game

KEPT_GAMES = 16


class SavedGames:
    """Gives the games that the file holds now, and never one that it held before."""

    def __init__(self, path: Path) -> None:
        self.count = 0  # Of the games, when the file was last read.
        self._path = path.absolute()  # An agent may change the working folder.
        self._first_stamp = self._stamp()
        self._read = lru_cache(KEPT_GAMES)(lambda number, stamp: pick_game(self._path, number))

    @property
    def changed(self) -> bool:
        return self._stamp() != self._first_stamp

    def pick(self, number: int) -> Record:
        record, self.count = self._read(number, self._stamp())
        return record

    def _stamp(self) -> tuple[int, ...]:
        if not self._path.is_file():  # It is gone, or it is a pipe, which is read only once.
            return ()
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
