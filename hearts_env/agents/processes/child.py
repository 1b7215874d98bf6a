"""A Python process that calls an object's methods for us. This is our end of its pipe."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import connection, reduction
from typing import Any

from ...errors import InputError
from . import serving
from .base import SECONDS_TO_FINISH, ProcessGroup, ProcessLostError, ending

# Unlike multiprocessing's, it does not import the user's script, which then needs no guard.
_SPAWNED = (
    "import pickle, sys; sys.path[:], key = pickle.load(sys.stdin.buffer); "
    f"from {serving.__name__} import serve_spawned; serve_spawned(key)"
)


class Child:
    """It ends when it is closed or dropped, or when it crashes or hangs. Threads take turns."""

    def __init__(self, pipe: Any, kill: Callable[[], Any], parent: "Child | None" = None) -> None:
        self._pipe, self._parent = pipe, parent
        self._owner, self._turn = os.getpid(), threading.RLock()
        self._dead_forks: list[int] = []  # That it has yet to reap.
        self._end = weakref.finalize(self, _stop, self._owner, pipe, kill, self._dead_forks)

    @classmethod
    def serving(cls, served: object) -> "Child":
        """With a copy of `served`."""
        group = ProcessGroup()
        return cls(*(_fork if _may_fork() else _spawn)(served, group))

    def fork(self) -> "Child":
        """A copy of it as it is now."""
        pipe, far_end = connection.Pipe()
        with self._turn, far_end:
            dead = [self._dead_forks.pop() for _ in list(self._dead_forks)]
            pid = self.call("fork", dead, handle=far_end.fileno())
        return Child(pipe, partial(self._kill_fork, pid), self)

    @property
    def running(self) -> bool:
        return self._end.alive and self._owner == os.getpid()

    def call(self, *request: Any, seconds: float = 0, task: str = "", handle: int = 0) -> Any:
        """`request` is a method's name and its arguments."""
        with self._turn:
            try:
                self._pipe.send_bytes(serving.packed(request))
                if handle:
                    reduction.send_handle(self._pipe, handle, 0)
                if seconds and not self._pipe.poll(seconds):
                    raise ProcessLostError("", f"took more than {seconds:g} s {task}")
                answer = self._pipe.recv()
            except BaseException as error:
                self._pipe.close()
                status = self._end()
                if not isinstance(error, EOFError | OSError):
                    raise
                if self._parent and self._parent.running:
                    status = self._parent._reap(status)
                raise ProcessLostError("", f"crashed its process ({ending(status)})") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._end()
        self._parent = None

    def _kill_fork(self, pid: int) -> int:
        """A finalizer may run in the middle of a call, so this one asks the process nothing."""
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
        self._dead_forks.append(pid)
        return pid

    def _reap(self, pid: Any) -> int | None:
        with self._turn, suppress(ValueError):
            self._dead_forks.remove(pid)
            return self.call("reap", pid)
        return None


def _stop(owner: int, pipe: Any, kill: Callable[[], Any], dead_forks: list[int]) -> Any:
    if owner != os.getpid():
        return None
    with pipe, suppress(OSError):
        pipe.send(("leave", dead_forks))
        pipe.poll(SECONDS_TO_FINISH)
    return kill()


def _may_fork() -> bool:
    """Forking is quick, and copies even what cannot be pickled. But some things do not survive."""
    torch = sys.modules.get("torch")
    return (
        sys.platform == "linux"
        and threading.current_thread() is threading.main_thread()
        and not (torch and torch.cuda.is_initialized())
        and not sys.modules.keys() & {"jax", "tensorflow"}
    )


def _fork(served: object, group: ProcessGroup) -> tuple[Any, Callable[[], int]]:
    def kill() -> int:
        group.kill()
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    serving.load_kernels()
    pipe, far_end = connection.Pipe()
    with far_end:
        if not (pid := serving.fork()):
            serving.serve_forked(far_end, served, group.id or 0)
    return pipe, kill


def _spawn(served: object, group: ProcessGroup) -> tuple[Any, Callable[[], int]]:
    def kill() -> int:
        group.kill()
        process.kill()
        return process.wait()

    import cloudpickle

    try:
        copy, key = cloudpickle.dumps(served), os.urandom(32)
    except (pickle.PicklingError, TypeError) as error:
        group.kill()
        raise InputError(
            f"an agent cannot be copied to a process of its own ({error}). Give it by name, as "
            "in file.py:name, or declare it stateless if it remembers nothing"
        ) from None
    process: Any = subprocess.Popen(
        [sys.executable, "-P", "-c", _SPAWNED],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OMP_NUM_THREADS": "1", **os.environ},
        process_group=group.id,
    )
    try:
        with process.stdout:
            with process.stdin:
                pickle.dump((sys.path, key), process.stdin)
            pipe = connection.Client(pickle.load(process.stdout), authkey=key)
        pipe.send_bytes(copy)
    except BaseException:
        kill()
        raise
    return pipe, kill
