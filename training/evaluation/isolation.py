"""An outside agent in a process of its own, so that its crash or hang ends only that process.

This is no sandbox: the agent runs with all of the user's rights.
"""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

import hearts_env
from hearts_env import AgentError, Game, InputError, Rules, SeatView, encode
from hearts_env.agents.bots.command import ending
from hearts_env.agents.names import resolve
from hearts_env.agents.seats import Seat
from hearts_env.core.layout import VIEW
from hearts_env.game.view import row_of

from .dice import seed_generators

_CLOSING_SECONDS = 2


class AgentProcess:
    """Serves all the seats of one agent. Call `start` before it plays, and `close` after."""

    def __init__(self, spec: str, name: str, move_seconds: float, start_seconds: float) -> None:
        self.spec, self.name = spec, name
        self.move_seconds, self.start_seconds = move_seconds, start_seconds
        self.seats_taken = 0
        self.vacated: list[int] = []  # Seats whose instances the process may drop.
        self._process: Any = None

    def seat(self) -> "_Seat":
        return _Seat(self)

    def start(self, rules: Rules) -> None:
        if self._process is not None:
            return
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, self.spec, rules))
        process.start()
        self._process = process
        far_end.close()
        try:
            self._pipe.recv()  # Our own start-up, which is not on the agent's clock.
        except (EOFError, OSError):
            raise RuntimeError(
                "could not start a process for an agent; in a script, call rank under "
                "`if __name__ == '__main__':`"
            ) from None
        self.ask(("load",), self.start_seconds, "to load")

    def ask(self, request: tuple[Any, ...], seconds: float, task: str) -> Any:
        """A failure ends the process, so that whatever is asked next starts afresh."""
        try:
            return self._exchange(request, seconds, task)
        except (AgentError, InputError):
            self._kill()
            raise

    def _exchange(self, request: tuple[Any, ...], seconds: float, task: str) -> Any:
        try:
            self._pipe.send(request)
            if not self._pipe.poll(seconds):
                raise AgentError(self.name, f"took more than {seconds:g} s {task}")
            answer = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            status = ending(self._process.exitcode)
            raise AgentError(self.name, f"crashed its process ({status})") from None
        if isinstance(answer, Exception):
            vars(answer)["agent"] = self.name  # A name that cannot be loaded is its failure too.
            raise answer
        return answer

    def close(self) -> None:
        if self._process is not None:
            with suppress(AgentError):  # Its games are over, and their results stand.
                self.ask(("leave",), _CLOSING_SECONDS, "to close")
        self._kill()

    def _kill(self) -> None:
        if self._process is not None:
            _kill_group(self._process.pid)
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


class _Seat:
    """Stands in for the instance that the process holds for one seat of one game."""

    def __init__(self, host: AgentProcess) -> None:
        self._host, self._number = host, host.seats_taken
        host.seats_taken += 1
        weakref.finalize(self, host.vacated.append, self._number)

    def reset(self, seed: int) -> None:
        host = self._host
        vacated = [host.vacated.pop() for _ in range(len(host.vacated))]
        host.ask(("sit", self._number, seed, vacated), host.start_seconds, "to begin a game")

    def act(self, view: SeatView) -> int:
        request = ("act", self._number, row_of(view).tobytes())
        return self._host.ask(request, self._host.move_seconds, "for a move")


def note_failing_lines(error: AgentError) -> None:
    """Say where in the user's code it went wrong, if the error's cause still knows."""
    ours = (str(Path(hearts_env.__file__).parent), str(Path(__file__).parents[1]), "<frozen")
    frames = traceback.extract_tb(error.__cause__.__traceback__) if error.__cause__ else []
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    if theirs:
        error.add_note("It failed at:\n" + "".join(traceback.format_list(theirs[-5:])).rstrip())


def _kill_group(leader: int) -> None:
    """End the agent's process with any that it started, where the system has process groups."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _serve(pipe: Connection, name: str, rules: Rules) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(2)
    # Load the compiled code that an agent may call, lest its first move pay for that.
    game = Game.sample(Game(rules, 0).view(), 0)
    game.play(game.legal[0])
    encode(game.view())

    guest = _Guest(name, rules)
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            method, *arguments = pipe.recv()
            pipe.send(_attempt(getattr(guest, method), arguments))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _kill_group(os.getpid())
    os._exit(1)


def _attempt(method: Callable[..., Any], arguments: list[Any]) -> Any:
    try:
        return method(*arguments)
    except (AgentError, InputError) as error:
        return error
    except BaseException as error:
        return AgentError("", f"raised {error!r}")


class _Guest:
    """The agent's side of the pipe. Each request names one of these methods."""

    def __init__(self, name: str, rules: Rules) -> None:
        self._name, self._rules = name, rules
        self._seated: dict[int, Seat] = {}

    def load(self) -> None:
        seed_generators(0)
        self._entrant = resolve(self._name)

    def sit(self, number: int, seed: int, vacated: list[int]) -> None:
        for old in vacated:
            self._seated.pop(old, None)  # Dropping an instance closes it.
        seed_generators(seed)
        self._seated[number] = Seat(self._entrant, seed)

    def act(self, number: int, row: bytes) -> int:
        return self._seated[number].act(SeatView(self._rules, np.frombuffer(row, VIEW)))

    def leave(self) -> None:
        self._seated.clear()
        self._entrant.close()
