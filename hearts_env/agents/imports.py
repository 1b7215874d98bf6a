"""Loading users' own code by name, and the parts of `training` that offer agents."""

import importlib
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote_to_bytes

from ..errors import InputError, suggest
from .folders import Folder, Loader, folder_at, folder_of_module

_REFERENCE = re.compile(r"(?P<module>[^\W\d][\w.]*|.+\.py):(?P<name>[^\W\d][\w.]*)")


def split_reference(text: str) -> tuple[str, str] | None:
    """The two parts of `module:name` or `path/file.py:name`, or None for any other text."""
    match = _REFERENCE.fullmatch(text)
    return (match["module"], match["name"]) if match else None


def import_reference(text: str) -> Any:
    """Import what `module:name` or `path/file.py:name` names. This runs the module's code."""
    return import_with_folder(text)[0]


def import_with_folder(text: str) -> tuple[Any, Folder]:
    parts = split_reference(text)
    if parts is None:
        raise InputError(f"{text!r} is not of the form module:name or path/file.py:name")
    source, name = parts
    importlib.invalidate_caches()
    found, folder = _import_file(source) if source.endswith(".py") else _import_module(source)
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            public = [word for word in dir(found) if not word.startswith("_")]
            raise InputError(f"{source} has no {name!r}: {suggest(attribute, public)}")
        found = getattr(found, attribute)
    return found, folder


def _import_module(name: str) -> tuple[Any, Folder]:
    folder = folder_of_module(name)
    try:
        with folder.loading():
            return importlib.import_module(name), folder
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"no module {name!r} in the working folder or on the path") from None
        raise


def _import_file(source: str) -> tuple[Any, Folder]:
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    whole = os.fsencode(path.resolve().as_posix())
    word = re.sub(rb"[^A-Za-z0-9]", lambda match: b"_%02X" % match[0][0], whole).decode()
    return importlib.import_module(f"{__name__}.{word}"), folder_at(str(path.resolve().parent))


class _FileLoader(Loader):
    """A user's file is a module named after its whole path, below this module.

    So sixty submissions may all be called agent.py, and another process can unpickle their classes.
    """

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, word = name.rpartition(".")
        if package != __name__ or "_2F" not in word:
            return None
        file = Path(os.fsdecode(unquote_to_bytes(word.replace("_", "%"))))
        loader = cls(name, str(file), folder_at(str(file.parent)))
        return importlib.util.spec_from_file_location(name, file, loader=loader)

    def is_package(self, name: str) -> bool:
        return False

    def exec_module(self, module: ModuleType) -> None:
        with self.folder.loading(Path(self.path).stem):
            super().exec_module(module)


__path__: list[str] = []
sys.meta_path.append(_FileLoader)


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
