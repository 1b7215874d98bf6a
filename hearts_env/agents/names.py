"""From an agent's name, or the object itself, to an `Entrant` that can take seats."""

import inspect
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from ..checks import parse_scalar
from ..errors import AgentError, InputError, brief, suggest
from .base import Agent
from .bots.command import RUNNERS, CommandAgent, naming_hint
from .builtin import HeuristicAgent, RandomAgent, SearchAgent
from .entrant import Entrant, blaming, lease_of
from .imports import import_with_folder, load_plugin, split_reference

AgentSpec: TypeAlias = "str | os.PathLike[str] | Agent | Callable[[], Agent] | Entrant"

_BUILT_IN = {"random": RandomAgent, "heuristic-v0": HeuristicAgent, "search-v0": SearchAgent}
# Entry points. List a name's versions from the oldest to the newest.
_PLUGINS = ("pretrained-v0", "pretrained-v1", "expert-v0")
_NEWEST = {name.partition("-v")[0]: name for name in (*_BUILT_IN, *_PLUGINS)}

_allowed: ContextVar[tuple[str, ...]] = ContextVar("allowed", default=())


@contextmanager
def allowing(modules: Collection[str] | None) -> Iterator[None]:
    """Within this, checkpoints may import their own network classes from these modules too."""
    added = (modules,) if isinstance(modules, str) else modules or ()
    token = _allowed.set((*_allowed.get(), *added))
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed() -> tuple[str, ...]:
    """What `allowing` permits now, to hand to another process or thread."""
    return _allowed.get()


def load_agent(name: AgentSpec, *, allow: Collection[str] = ()) -> Any:
    """The agent that `name` stands for. If it has a `close` method, calling that is up to you.

    `allow` lists the modules that a checkpoint with its own network class may import.
    """
    entrant = resolve(name, allow)
    if entrant.lease and entrant is not name:
        entrant.lease.end.detach()
    return entrant.agent


def resolve(spec: AgentSpec, allow: Collection[str] = ()) -> Entrant:
    if isinstance(spec, Entrant):
        return spec
    if isinstance(spec, str | os.PathLike):
        with allowing(allow):
            return _resolve_name(spec if isinstance(spec, str) else path_name(spec))
    if isinstance(spec, Agent) and not isinstance(spec, type):
        return Entrant(getattr(spec, "name", type(spec).__name__), spec, users_code=True)
    if callable(spec):
        return _from_factory(getattr(spec, "__name__", "agent"), spec, {})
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
    return Path(path) if not _is_ours(name) and os.path.exists(path) else None  # noqa: PTH110


def names_code(spec: AgentSpec) -> bool:
    """Whether this is `module:name`, `file.py:name` or `exec:COMMAND`."""
    if not isinstance(spec, str) or is_command(spec):
        return is_command(spec)
    return bool(split_reference(split_options(spec)[0])) and not names_path(spec)


def _is_ours(name: str) -> bool:
    return name.strip().lower() in (*_BUILT_IN, *_NEWEST, *_PLUGINS)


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


def command_entrant(text: str, *limits: float) -> Entrant:
    """`exec:COMMAND`. `limits` are the seconds for a move and to start, unless the name says."""
    bot = CommandAgent(text, *limits)
    return Entrant(bot.name, bot, users_code=True, lease=lease_of(bot))


def _resolve_name(text: str) -> Entrant:
    if is_command(text):
        return command_entrant(text)
    name, options = split_options(text)
    suffix = "".join(
        f",{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in options.items()
    )
    kind = _NEWEST.get(name.lower(), name.lower())
    if kind in _BUILT_IN:
        return Entrant(kind + suffix, _bound(kind, _BUILT_IN[kind], options)())
    if kind in _PLUGINS:
        return Entrant(kind + suffix, _bound(kind, load_plugin(kind), options)())
    if path := names_path(text):
        load = partial(load_plugin("checkpoint"), path, allowed())
        try:
            return Entrant(name + suffix, _bound(name, load, options)())
        except InputError as error:
            if _may_be_a_program(path):
                raise InputError(f"{name} is not a checkpoint. {naming_hint(name)}") from error
            raise
    if split_reference(name):
        try:
            factory, folder = import_with_folder(name)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise AgentError(text, f"failed on import with {error!r}") from error
        if isinstance(factory, Agent) and not isinstance(factory, type):
            raise InputError(f"{name} is an instance: name a class or function that makes one")
        with folder.entered():
            return replace(_from_factory(name + suffix, factory, options), at_home=folder.entered)
    if " " in name and shutil.which(name.split()[0]):
        raise InputError(f'{brief(name)} is no agent name. To run it as a bot, write "exec:{name}"')
    raise InputError(
        f"{brief(name)} is no agent name, checkpoint, run folder or module:name: "
        + suggest(name, _NEWEST)
    )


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


def _from_factory(name: str, factory: Any, options: dict[str, Any]) -> Entrant:
    make = _bound(name, factory, options)
    with blaming(name, "failed while being made, with {}"):
        agent = make()
    if not isinstance(agent, Agent):
        raise InputError(f"{name} made {brief(agent)}, which has no act(view) method")
    shared = getattr(agent, "stateless", False)
    return Entrant(name, agent, None if shared else make, users_code=True, lease=lease_of(agent))
