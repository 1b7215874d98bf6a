"""From an agent's name, or the object itself, to an `Entrant` that can take seats."""

import inspect
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, TypeAlias

from ..checks import parse_scalar, split_reference
from ..errors import AgentError, InputError, brief, suggest
from .base import Agent
from .bots.command import RUNNERS, CommandAgent, naming_hint
from .entrant import Entrant, Lease, blaming, is_recurrent
from .imports import import_reference, import_source
from .processes.base import Limits, RemoteAgent
from .processes.hosted import HostedAgent, Source

AgentSpec: TypeAlias = "str | os.PathLike[str] | Agent | Callable[[], Agent] | Entrant"

# A name's versions go from the oldest to the newest. Each loads on use, since networks load slowly.
_BUILT_IN = {
    "random": "builtin:RandomAgent",
    "heuristic-v0": "builtin:HeuristicAgent",
    "search-v0": "builtin:SearchAgent",
    "shooter-v0": "shooter:ShooterAgent",
    "stranger-v0": "stranger:StrangerAgent",
    **{f"pretrained-v{version}": f"trained:pretrained_v{version}" for version in range(4)},
    **{f"expert-v{version}": f"trained:expert_v{version}" for version in range(3)},
}
_NEWEST = {name.partition("-v")[0]: name for name in _BUILT_IN}

# Only in the process of an agent that is named as code: what its own checkpoints may import.
_allowed_here: list[str] = []


def load_agent(name: AgentSpec, *, allow: Collection[str] = ()) -> Any:
    """The agent that `name` stands for. If it has a `close` method, calling that is up to you.

    `allow` lists the modules that a checkpoint with its own network class may import.
    """
    name = path_name(name) if isinstance(name, os.PathLike) else name
    if not isinstance(name, str):
        return _source_of(name)[1].agent
    if is_command(name):
        return CommandAgent(name, Limits())
    if names_code(name):
        return _from_code(name, *split_options(name)).agent
    return resolve(name, allow).agent


def resolve(spec: AgentSpec, allow: Collection[str] = (), limits: Limits | None = None) -> Entrant:
    """Users' code plays in this process only if it is stateless, not named, and has no `limits`."""
    if isinstance(spec, Entrant):
        return spec
    if isinstance(spec, str | os.PathLike):
        modules = *_allowed_here, *([allow] if isinstance(allow, str) else allow or ())
        return _named(spec if isinstance(spec, str) else path_name(spec), modules, limits)
    name, source = _source_of(spec)
    agent, make = source
    lease = Lease(agent) if make and hasattr(agent, "close") else None
    stateless = getattr(agent, "stateless", False) or is_recurrent(agent)
    if isinstance(agent, RemoteAgent) or (stateless and not limits):
        return Entrant(name, agent, True, lease)
    return Entrant(name, HostedAgent.of(name, source, limits), True, lease if stateless else None)


def _source_of(spec: Any) -> tuple[str, Source]:
    if isinstance(spec, RemoteAgent | Agent) and not isinstance(spec, type):
        return getattr(spec, "name", type(spec).__name__), Source(spec)
    if callable(spec):
        name = getattr(spec, "__name__", "agent")
        return name, _from_factory(name, spec, {})
    raise InputError(f"{brief(spec)} is no agent: give a name, or an object with act(view)")


def path_name(path: str | os.PathLike[str]) -> str:
    """The agent name that means this file or folder, whatever it is called.

    >>> path_name("runs/quick"), path_name("pretrained") == os.path.join(".", "pretrained")
    ('runs/quick', True)
    """
    text = os.fspath(path)
    mistakable = _is_ours(text.partition(",")[0]) or is_command(text) or text.startswith("-")
    return os.curdir + os.sep + text if mistakable else text


def is_command(spec: AgentSpec) -> bool:
    """Whether this is `exec:COMMAND`."""
    return isinstance(spec, str) and spec.lstrip().lower().startswith("exec:")


def names_path(spec: AgentSpec) -> Path | None:
    """The checkpoint or run folder that `resolve` would load, if that is what this names."""
    if not isinstance(spec, str | os.PathLike) or is_command(spec):
        return None
    name = split_options(spec if isinstance(spec, str) else path_name(spec))[0]
    path = os.path.expanduser(name)  # noqa: PTH111 - never raises
    return Path(path) if os.path.exists(path) and not (_is_ours(name) or _is_script(path)) else None  # noqa: PTH110


def names_code(spec: AgentSpec) -> bool:
    """Whether this is `module:name`, `file.py:name`, `file.py` or `exec:COMMAND`."""
    if not isinstance(spec, str) or is_command(spec):
        return is_command(spec)
    name = split_options(spec)[0]
    return bool(split_reference(name) or _is_script(name)) and not names_path(spec)


def _is_script(name: str) -> bool:
    return name.endswith(".py") and os.path.isfile(name)  # noqa: PTH113 - never raises


def _is_ours(name: str) -> bool:
    return name.strip().lower() in (*_BUILT_IN, *_NEWEST)


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """Split `name,key=value,...`. A comma that starts no option belongs to the name."""
    parts = [text] if os.path.exists(text) else text.split(",")  # noqa: PTH110 - never raises
    options: dict[str, Any] = {}
    while len(parts) > 1 and "=" in parts[-1]:
        key, _, value = parts.pop().partition("=")
        key = key.strip()
        if key in options:
            raise InputError(f"{text}: the option {key!r} is given twice")
        options[key] = parse_scalar(value.strip())
    return ",".join(parts).strip(), dict(reversed(options.items()))


def _named(text: str, allow: Collection[str], limits: Limits | None) -> Entrant:
    if is_command(text):
        bot = CommandAgent(text, limits or Limits())
        return Entrant(bot.name, bot, users_code=True, lease=Lease(bot))
    name, options = split_options(text)
    suffix = "".join(
        f",{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in options.items()
    )
    kind = _NEWEST.get(name.lower(), name.lower())
    if kind in _BUILT_IN:
        make = resolve_name(f"{__package__}.{_BUILT_IN[kind]}")
        return Entrant(kind + suffix, _bound(kind, make, options)())
    if path := names_path(text):
        load = partial(resolve_name(f"{__package__}.trained:CheckpointAgent"), path, allow)
        try:
            return Entrant(name + suffix, _bound(name, load, options)())
        except InputError as error:
            if _may_be_a_program(path):
                raise InputError(f"{name} is not a checkpoint. {naming_hint(name)}") from error
            raise
    if names_code(text):
        if name.startswith("__main__:"):  # No other process can import the user's script.
            source = _from_code(name + suffix, name, options)
            return Entrant(name + suffix, HostedAgent.of(name + suffix, source, limits), True)
        load = partial(_load_in_child, name + suffix, name, options, allow)
        return Entrant(name + suffix, HostedAgent.loading(name + suffix, load, limits), True)
    if " " in name and shutil.which(name.split()[0]):
        raise InputError(f'{brief(name)} is no agent name. To run it as a bot, write "exec:{name}"')
    raise InputError(
        f"{brief(name)} is no agent name, checkpoint, run folder or module:name: "
        + suggest(name, _NEWEST)
    )


def _load_in_child(text: str, name: str, options: dict[str, Any], allow: Any) -> Source:
    _allowed_here.extend(allow)
    return _from_code(text, name, options, alone=True)


def _may_be_a_program(path: Path) -> bool:
    if not path.is_file() or path.suffix == ".safetensors":
        return False
    with suppress(OSError), path.open("rb") as file:
        if file.read(9)[8:] == b"{":  # As a checkpoint under another name begins.
            return False
    return path.suffix.lower() in RUNNERS or bool(shutil.which(path.absolute()))


def _bound(name: str, factory: Any, options: dict[str, Any]) -> Callable[[], Any]:
    if not callable(factory):
        raise InputError(f"{name} is not a class or function that makes an agent")
    signature = inspect.signature(factory)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise InputError(f"{name}: {error}; its options are: {known}") from None
    return partial(factory, **options)


def _from_factory(name: str, factory: Any, options: dict[str, Any]) -> Source:
    make = _bound(name, factory, options)
    with blaming(name, "failed while being made, with {}"):
        agent = make()
    if not isinstance(agent, Agent):
        raise InputError(f"{name} made {brief(agent)}, which has no act(view) method")
    return Source(agent, make)


def _from_code(text: str, name: str, options: dict[str, Any], alone: bool = False) -> Source:
    """`name` is `module:name`, `file.py:name` or `file.py`, and `text` has its options too."""
    try:
        if name.endswith(".py"):
            factory = _agent_class(name, import_source(name, alone))
        else:
            factory = import_reference(name, alone)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(text, f"failed on import with {error!r}") from error
    if isinstance(factory, Agent) and not isinstance(factory, type):
        raise InputError(f"{name} is an instance: name a class or function that makes one")
    return _from_factory(text, factory, options)


def _agent_class(file: str, module: ModuleType) -> type:
    """Of the file's classes with an `act`, the one that is no other's base."""
    classes = {each for each in vars(module).values() if isinstance(each, type)}
    own = {each for each in classes if each.__module__ == module.__name__ and hasattr(each, "act")}
    last = own - {base for each in own for base in each.__mro__[1:]}
    if not last:
        raise InputError(f"{file} has no class with an act(view) method. {naming_hint(file)}")
    if len(last) > 1:
        names = sorted(each.__name__ for each in last)
        raise InputError(
            f"{file} has the agents {', '.join(names)}: name one, as {file}:{names[0]}"
        )
    return last.pop()
