"""The life of a `Child`, and what travels through its pipe. It is no sandbox."""

import atexit
import copyreg
import faulthandler
import gc
import io
import os
import pickle
import signal
import stat
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from multiprocessing import connection, reduction
from typing import Any, NoReturn

import numpy as np
import psutil

from ...core.layout import VIEW
from ...errors import AgentError, InputError
from ...game.game import Game
from ...game.view import SeatView, row_of
from ...game.views import Views, encode
from ..entrant import note_failing_lines

_harmless_threads = [1]  # How many this process had before it got the agent.


@cache
def load_kernels() -> None:
    """Those that an agent may well call. Or else each fork would load them, on its clock."""
    game = Game.sample(Game(seed=0).view(), 0)
    game.play(game.legal[0])
    encode(game.view())


def fork() -> int:
    with warnings.catch_warnings():  # Python warns if there is any thread, even an idle one.
        warnings.simplefilter("ignore", DeprecationWarning)
        if not (pid := os.fork()):
            atexit._clear()  # What they would clean up is still in use.
    return pid


def has_helpers() -> bool:
    return bool(psutil.Process().children())


def may_fork_again() -> bool:
    """A fork would lose the agent's threads, such as CUDA's, and share its helper processes."""
    has_threads = psutil.Process().num_threads() > _harmless_threads[0]
    return hasattr(os, "fork") and not has_threads and not has_helpers()


def serve_forked(pipe: Any, served: object, group: int) -> NoReturn:
    """In a fork of the user's own process."""

    def let_go() -> object:
        gc.freeze()  # The caller's garbage is not ours to finalize.
        os.setpgid(0, group)
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        # Whoever waits for the end of one of the caller's pipes or sockets would wait for us too.
        nothing = os.open(os.devnull, os.O_RDWR)
        for file in set(map(int, os.listdir("/proc/self/fd"))) - {1, 2, pipe.fileno()}:  # noqa: PTH208
            with suppress(OSError):
                if not file or stat.S_IFMT(os.fstat(file).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK):
                    os.dup2(nothing, file, inheritable=not file)
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        if torch := sys.modules.get("torch"):  # Its pool of threads was not copied.
            torch.set_num_threads(1)
        _harmless_threads[0] = psutil.Process().num_threads()
        return served

    _serve(pipe, let_go)


def serve_spawned(key: bytes) -> NoReturn:
    load_kernels()
    with connection.Listener(authkey=key) as listener:
        os.write(1, pickle.dumps(listener.address))
        pipe = listener.accept()
    gc.freeze()
    _harmless_threads[0] = psutil.Process().num_threads()
    _serve(pipe, pipe.recv)


def _serve(pipe: Any, get_served: Callable[[], Any]) -> NoReturn:
    try:
        os.dup2(2, 1)
        kept = sys.stdin, sys.stdout, sys.stderr  # noqa: F841 - lest they be flushed
        sys.stdout = sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
        sys.stdin = io.TextIOWrapper(io.BytesIO())
        faulthandler.enable(2)
        served = get_served()
        while (request := pipe.recv())[0] != "leave":
            method, *arguments = request
            if method == "fork":
                pipe = _fork_for(pipe, *arguments)
            else:
                work = _reap if method == "reap" else getattr(served, method)
                pipe.send_bytes(_answer(work, arguments))
        served.close()
        atexit._run_exitfuncs()
        _tidy_up(request[1])
        pipe.send(None)
    except (EOFError, ConnectionError):  # The caller has gone.
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _fork_for(pipe: Any, dead_forks: list[int]) -> Any:
    """The pipe to go on with: the fork gets a new one, which follows the request."""
    theirs = connection.Connection(reduction.recv_handle(pipe))
    os.set_inheritable(theirs.fileno(), False)
    _tidy_up(dead_forks)
    if pid := fork():
        pipe.send(pid)
        theirs.close()
        return pipe
    pipe.close()
    return theirs


def _answer(work: Callable[..., Any], arguments: list[Any]) -> bytes:
    try:
        return pickle.dumps(work(*arguments))
    except AgentError as error:
        note_failing_lines(error)  # Pickling drops the traceback.
        return pickle.dumps(error)
    except InputError as error:
        return pickle.dumps(error)
    except BaseException as error:
        return pickle.dumps(AgentError("", f"raised {error!r}"))


def _reap(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _tidy_up(dead_forks: list[int]) -> None:
    """A fork would write the waiting text of the agent's files twice, and `_exit` never."""
    for pid in dead_forks:
        _reap(pid)
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter):
            with suppress(OSError, ValueError):
                each.flush()


def packed(request: object) -> bytes:
    """A pickle. NumPy takes longer to describe a view's row than most agents take to move."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(request)
    return file.getvalue()


_pack_rules, _unpack_rules = lru_cache(pickle.dumps), lru_cache(pickle.loads)


def _view(rules: bytes, row: bytes) -> SeatView:
    return SeatView(_unpack_rules(rules), np.frombuffer(row, VIEW))


def _views(games: list[bytes], rows: bytes, game_index: Any) -> Views:
    return Views(np.frombuffer(bytearray(rows), VIEW), list(map(_unpack_rules, games)), game_index)


_REDUCERS: dict[type, Any] = {
    **copyreg.dispatch_table,
    SeatView: lambda view: (_view, (_pack_rules(view.rules), row_of(view).tobytes())),
    Views: lambda views: (
        _views,
        (list(map(_pack_rules, views._games)), views._rows.tobytes(), views._game_index),
    ),
}
