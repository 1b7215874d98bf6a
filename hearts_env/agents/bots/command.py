"""`exec:COMMAND`: an agent that asks another program for each card."""

import os
import re
import shlex
import shutil
import signal
import sys
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from ...checks import parse_scalar, whole_number
from ...core.layout import Ints
from ...errors import AgentError, InputError, brief
from ...game.views import Views
from ..base import BatchedAgent
from .process import BotProcess
from .protocol import read_reply, shown, write_request

MAX_PROCESSES = 64
MAX_SECONDS = 86_400

_SENT_AT_ONCE = 128  # To each process.
# Other options belong to the command, as in `exec:hearts bot search,effort=200`.
_OWN_OPTION = re.compile(r",\s*(seconds|start_seconds|processes)\s*=\s*([^\s,'\"]*)\s*$")
_OUR_BOT = re.compile(r"\b(hearts|training)['\"]? bot( |$)")
RUNNERS = {
    ".js": "node",
    ".mjs": "node",
    ".ts": "npx tsx",
    ".rb": "ruby",
    ".dart": "dart run",
    ".jar": "java -jar",
    ".go": "go run",
    ".sh": "sh",
    ".py": "python",
}


class CommandAgent(BatchedAgent):
    """Its processes start at the first move, and again after a failure, a fork or a `close`."""

    def __init__(self, name: str, seconds: float = 10, start_seconds: float = 30) -> None:
        """Options at the end of the name win over these time limits."""
        super().__init__()
        command, options = name.strip()[len("exec:") :], dict[str, Any]()
        while (option := _OWN_OPTION.search(command)) and option[1] not in options:
            command, options[option[1]] = command[: option.start()], parse_scalar(option[2])
        self.name, self._words, self._folder = name.strip(), _words(command), str(Path.cwd())
        self.seconds = checked_seconds("seconds", options.get("seconds", seconds))
        if _OUR_BOT.search(command):  # It may have to compile the engine.
            start_seconds = max(start_seconds, 300)
        first = options.get("start_seconds", max(self.seconds, start_seconds))
        self.start_seconds = checked_seconds("start_seconds", first)
        self._count = whole_number("processes", options.get("processes", 1), 1, MAX_PROCESSES)
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_processes": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._processes: list[BotProcess] = []
        weakref.finalize(self, _stop, self._processes)

    def close(self) -> None:
        _stop(self._processes)

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        cards, step = np.empty(len(views), np.int64), _SENT_AT_ONCE * self._count
        try:
            for first in range(0, len(views), step):
                which = range(first, min(first + step, len(views)))
                cards[first : first + step] = self._ask(views, seeds, which)
        except BaseException:  # Replies may be on their way, and would go to the wrong requests.
            _stop(self._processes, 0)
            raise
        return cards

    def _ask(self, views: Views, seeds: Ints, which: range) -> list[int]:
        processes, cards = self._running(), []
        asked = [views[index] for index in which]
        requests = [write_request(v, int(seeds[i])) for v, i in zip(asked, which, strict=True)]
        for number, process in enumerate(processes[: len(requests)]):
            process.send(b"".join(requests[number :: len(processes)]))
        for at, view in enumerate(asked):
            process = processes[at % len(processes)]
            try:
                cards.append(read_reply(self.name, view, self._reply(process)))
                is_last = at + len(processes) >= len(asked)
                if is_last and (extra := process.receive(0)):
                    raise AgentError(self.name, f"printed {shown(extra)} after its reply")
            except AgentError as error:
                process.stop(0.2)  # Time for its last words.
                error.index = which[at]
                error.add_note(f"The request was: {requests[at].decode().strip()}")
                if process.last_errors.strip():
                    error.add_note(f"Its standard error ended with:\n{process.last_errors.strip()}")
                raise
        return cards

    def _reply(self, process: BotProcess) -> bytes:
        is_first = not process.has_answered
        seconds = self.start_seconds if is_first else self.seconds
        line = process.receive(seconds)
        if line is None:
            task, option = (
                ("its first move", "start_seconds") if is_first else ("a move", "seconds")
            )
            error = AgentError(self.name, f"took more than {seconds:g} s for {task}")
            error.add_note(f"A bot must flush each line. To allow more time, add ,{option}=N.")
            raise error
        if not line:
            raise AgentError(self.name, f"ended with no reply ({ending(process.stop())})")
        return line

    def _running(self) -> list[BotProcess]:
        self._processes[:] = [one for one in self._processes if one.owner == os.getpid()]
        while len(self._processes) < self._count:
            try:
                self._processes.append(BotProcess(self._words, self._folder))
            except OSError as error:
                raise AgentError(self.name, f"could not be started: {error.strerror}") from None
        return self._processes


def _stop(processes: list[BotProcess], *seconds: float) -> None:
    while processes:
        processes.pop().stop(*seconds)


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"exec: cannot read the command {brief(command)}: {error}") from None
    if not words or "\0" in command:
        raise InputError('exec: needs a command, as in "exec:node bot.js"')
    # Last, look beside this Python, where `hearts` is even if its environment is not active.
    places = os.pathsep.join((*os.get_exec_path(), str(Path(sys.executable).parent)))
    program = shutil.which(os.path.expanduser(words[0]), path=places)  # noqa: PTH111
    if program is None:
        hint = f". {naming_hint(words[0])}" if os.path.isfile(words[0]) else ""  # noqa: PTH113
        raise InputError(f"exec: found no program {brief(words[0])} to run{hint}")
    return [str(Path(program).absolute()), *words[1:]]


def naming_hint(file: str) -> str:
    """How to name the bot in this file as an agent."""
    suffix = Path(file).suffix.lower()
    runner = RUNNERS.get(suffix)
    program = os.path.join(os.curdir, file) if Path(file).name == file else file  # noqa: PTH118
    name = f"exec:{runner} {shlex.quote(file)}" if runner else f"exec:{shlex.quote(program)}"
    hint = f'A bot in any language is named by the command that runs it, as in "{name}"'
    return f"A Python agent is named as in {file}:MyAgent. {hint}" if suffix == ".py" else hint


def checked_seconds(name: str, value: object) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 < value <= MAX_SECONDS
    ):
        raise InputError(f"{name} must be above 0 and at most {MAX_SECONDS:,}, not {brief(value)}")
    return float(value)


def ending(status: int | None) -> str:
    if status is not None and status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return "it stopped answering" if status is None else f"exit status {status}"
