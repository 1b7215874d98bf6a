"""Running a function of this package in a new process, which does not outlive this one."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A fresh interpreter, unlike multiprocessing's, does not run the user's script again.
_BOOTSTRAP = """
import importlib, json, sys
path, home, module, function, arguments = json.loads(sys.argv[1])
sys.path[:] = [home, *path]
import training
del sys.path[0]
getattr(importlib.import_module(module), function)(*arguments)
"""


def start(
    function: Callable[..., None],
    *arguments: Any,
    env: dict[str, str] | None = None,
    **streams: Any,
) -> "subprocess.Popen[bytes]":
    """The arguments travel as JSON. The function should call `when_released` first."""
    home = str(Path(__file__).parents[2])
    setup = [list(map(str, sys.path)), home, function.__module__, function.__name__, arguments]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, json.dumps(setup)],
        stdin=subprocess.PIPE,
        env=os.environ | {"OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"} | (env or {}),
        # Ctrl-C is for this process, which tells the others when to stop.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


def when_released(action: Callable[[], object]) -> None:
    """Act when the parent closes our standard input, which it also does by dying."""
    # On Windows, loading a library can hang while a thread waits on standard input itself.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    threading.Thread(target=lambda: (os.read(pipe, 1), action()), daemon=True).start()
