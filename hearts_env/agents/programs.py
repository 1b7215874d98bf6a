"""What `exec:COMMAND,option=value` means, and how to name a bot."""

import os
import re
import shlex
import shutil
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..checks import parse_scalar
from ..errors import InputError, brief

_OPTIONS = ("seconds", "start_seconds", "processes", "stateless", "deterministic")
_LAST_OPTION = re.compile(r",\s*([\w-]+)\s*=\s*([^\s,'\"]*)\s*$")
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


def split_command(name: str) -> tuple[str, dict[str, Any]]:
    """The command and our options. It keeps the others, as in `hearts bot search,effort=200`."""
    command, theirs, options = name.strip()[len("exec:") :], "", dict[str, Any]()
    while option := _LAST_OPTION.search(command):
        command, key = command[: option.start()], option[1]
        if key in options:
            raise InputError(f"{name}: the option {key!r} is given twice")
        if key in _OPTIONS:
            options[key] = parse_scalar(option[2])
        elif near := get_close_matches(key.lower().replace("timeout", "seconds"), _OPTIONS, 1, 0.7):
            raise InputError(
                f"exec: has no option {key!r}: did you mean {near[0]!r}? "
                "If it is meant for the bot, put that word of the command in quotes"
            )
        else:
            theirs = option[0] + theirs
    return command + theirs, options


def command_words(command: str) -> list[str]:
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
