"""The folder of a user's code, which keeps its own neighbours and its own working folder.

Python knows one module by each name, but v1/agent.py and v2/agent.py may each import a strategy.py
of their own. The one that Python would find keeps the name. The other stands in `sys.modules` only
while its own folder's code is importing or being called.
"""

import builtins
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_NEVER_HIDDEN = {"hearts_env", "training", "__main__", *sys.stdlib_module_names}


class Folder:
    """Get one from `folder_at`. While it is entered, it is also a finder of modules."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.builtins = {**vars(builtins), "__import__": self._import}
        self._working = ""  # Where its code has gone with os.chdir.
        self._contested: set[str] = set()  # Its modules' names that mean another's to Python.
        self._swapped: set[str] = set()
        self._set_aside: dict[str, ModuleType] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return folder_at, (self.path,)

    @contextmanager
    def loading(self, unnamed: str = "") -> Iterator[None]:
        """Within this, import one of its modules, or the file `unnamed`, which claims no name."""
        search_last(self.path)
        names = {entry.name.partition(".")[0] for entry in Path(self.path).glob("*")} - {unnamed}
        self._contested = set(filter(self._is_contested, filter(str.isidentifier, names)))
        with self.entered(), self._finding():
            yield

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Within this, call its code. A change of working folder holds for that code alone."""
        ours = os.getcwd()  # noqa: PTH109 - for every move, so it must be quick
        if self._working:
            os.chdir(self._working)
        try:
            if self._contested:
                with self._swapping(self._contested):
                    yield
            else:
                yield
        finally:
            if (theirs := os.getcwd()) != ours:  # noqa: PTH109
                self._working = theirs
                os.chdir(ours)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if path is None:
            spec = self._own_spec(name)
        else:
            spec = PathFinder.find_spec(name, list(filter(self._contains, path)))
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = Loader(name, spec.loader.path, self)
        if spec and not spec.origin:  # A package with no __init__.py would span both folders.
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = ((globals or {}).get("__package__") or "" if level else name).partition(".")[0]
        if not top or top in _NEVER_HIDDEN or _is_installed(_place(_loaded_spec(top))):
            return builtins.__import__(name, globals, locals, fromlist, level)
        with self._swapping([top] if top in self._contested or self._is_contested(top) else []):
            return builtins.__import__(name, globals, locals, fromlist, level)

    def _own_spec(self, name: str) -> ModuleSpec | None:
        """Installed packages come first. Subfolders count once its code puts them on the path."""
        below = [place for place in sys.path if self._contains(place) and place not in _folders]
        spec = None if name in _NEVER_HIDDEN else PathFinder.find_spec(name, [self.path, *below])
        rival = spec and (_loaded_spec(name) or PathFinder.find_spec(name))
        if spec and rival and (_is_installed(_place(rival)) or (rival.origin and not spec.origin)):
            return None
        return spec

    def _is_contested(self, name: str) -> bool:
        if not (own := self._own_spec(name)):
            return False
        own_place = os.path.realpath(_place(own))
        found = _loaded_spec(name) or PathFinder.find_spec(name)
        return found is not None and os.path.realpath(_place(found)) != own_place

    def _contains(self, place: str) -> bool:
        return f"{place}{os.sep}".startswith(self.path + os.sep) and not _is_installed(place)

    @contextmanager
    def _swapping(self, names: Collection[str]) -> Iterator[None]:
        names = set(names) - self._swapped
        others = _withdraw(names, sys.modules)
        sys.modules.update(_withdraw(names, self._set_aside))
        self._swapped |= names
        try:
            with self._finding():
                yield
        finally:
            self._swapped -= names
            self._set_aside |= _withdraw(names, sys.modules)
            sys.modules.update(others)

    @contextmanager
    def _finding(self) -> Iterator[None]:
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)


class Loader(SourceFileLoader):
    """Runs a module so that its import statements, however late, look in its folder first."""

    def __init__(self, name: str, path: str, folder: Folder) -> None:
        super().__init__(name, path)
        self.folder = folder

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.folder.builtins
        super().exec_module(module)


_folders: dict[str, Folder] = {}


def folder_at(path: str) -> Folder:
    return _folders.setdefault(path, Folder(path))


def folder_of_module(name: str) -> Folder:
    """Where `module:name` is looked for: on Python's own path, or else in the working folder."""
    working = str(Path.cwd())
    own_path = [place for place in sys.path if place not in _added]
    search_last(working)
    homes = (place for place in own_path if _has_origin(name.partition(".")[0], place))
    return folder_at(str(Path(next(homes, working)).resolve()))


def _has_origin(name: str, place: str) -> bool:
    return bool((spec := PathFinder.find_spec(name, [place])) and spec.origin)


_added: set[str] = set()


def search_last(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)  # Never first: a user's `training.py` would then hide our package.
        _added.add(folder)


def _loaded_spec(name: str) -> ModuleSpec | None:
    return getattr(sys.modules.get(name), "__spec__", None)


def _place(spec: ModuleSpec | None) -> str:
    return (spec.origin or next(iter(spec.submodule_search_locations or ()), "")) if spec else ""


def _is_installed(place: str) -> bool:
    return "site-packages" in place or "dist-packages" in place


def _withdraw(names: Collection[str], modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Remove these modules, with those inside them, and return them."""
    packages = tuple(f"{name}." for name in names if hasattr(modules.get(name), "__path__"))
    inner = [name for name in modules if name.startswith(packages)] if packages else []
    return {name: modules.pop(name) for name in (*names, *inner) if name in modules}
