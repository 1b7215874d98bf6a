"""Loading users' own code by name, and the parts of `training` that offer agents."""

import hashlib
import importlib
import importlib.util
import re
import sys
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError, suggest

_REFERENCE = re.compile(r"(?P<module>[^\W\d][\w.]*|.+\.py):(?P<name>[^\W\d][\w.]*)")


def split_reference(text: str) -> tuple[str, str] | None:
    """The two parts of `module:name` or `path/file.py:name`, or None for any other text."""
    match = _REFERENCE.fullmatch(text)
    return (match["module"], match["name"]) if match else None


def import_reference(text: str) -> Any:
    """Import what `module:name` or `path/file.py:name` names. This runs the module's code."""
    parts = split_reference(text)
    if parts is None:
        raise InputError(f"{text!r} is not of the form module:name or path/file.py:name")
    source, name = parts
    found: Any = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            public = [word for word in dir(found) if not word.startswith("_")]
            raise InputError(f"{source} has no {name!r}: {suggest(attribute, public)}")
        found = getattr(found, attribute)
    return found


def _search_last(folder: Path) -> None:
    # Never first: a user's `training.py` would then hide our package.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_module(name: str) -> ModuleType:
    _search_last(Path.cwd())
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"no module {name!r} in the working folder or on the path") from None
        raise


def _import_file(path: Path) -> ModuleType:
    path = path.expanduser()
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    path = path.resolve()
    # Sixty submissions may all be called agent.py.
    name = f"hearts_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        _search_last(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load_plugin(kind: str) -> Any:
    """The function that an installed package registered for this kind of agent."""
    for entry in entry_points(group="hearts_env.agents", name=kind):
        package = entry.module.partition(".")[0]
        spec = importlib.util.find_spec(package)
        if spec and spec.origin and not Path(spec.origin).with_name("policy").is_dir():
            raise InputError(
                f"{spec.origin} hides the package {package!r}, which plays {kind} agents: "
                "please rename it"
            )
        return entry.load()
    raise InputError(f"{kind} agents need this project to be installed: run `pip install .`")
