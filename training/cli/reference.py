"""`hearts reference`: the tables of keys and columns, from the code that defines them."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args, get_origin

from .options import argument

_TABLES = "config", "features", "observation"
_TOPICS = f"{', '.join(_TABLES)}, or an algorithm such as ppo or file.py:Class."
_WIDTH = 100

Entry = tuple[str, str]  # A heading and its meaning.


def reference_command(topic: Annotated[str, argument("TOPIC", _TOPICS)] = "config") -> None:
    """List every config key, an algorithm's settings, or the columns of an observation."""
    for heading, meaning in entries(topic):
        lines = ("    " + line for line in textwrap.wrap(meaning, _WIDTH - 4))
        print(heading, *lines, sep="\n")


def entries(topic: str) -> Iterable[Entry]:
    from hearts_env.checks import one_of, split_reference
    from hearts_env.encoding.observation import BLOCKS

    from ..config import Config
    from ..config.algorithm import ALGORITHMS, algorithm_class, section_of, settings_with_init

    if not split_reference(topic):
        topic = one_of("the topic", topic.lower(), (*_TABLES, *ALGORITHMS))
    if topic == "config":
        return _keys(Config(), "", {})
    if topic == "features":
        return _columns()
    if topic == "observation":
        return ((f"{name}: {size}, from {a:g} to {b:g}", text) for name, size, a, b, text in BLOCKS)
    kind = algorithm_class(topic).Settings
    return _keys(kind.model_construct(), f"{section_of(topic)}.", settings_with_init(kind))


def _columns() -> Iterator[Entry]:
    from hearts_env.encoding.columns_v1 import MEANINGS

    for title, meanings in MEANINGS.items():
        yield f"# {title}.", ""
        for meaning in dict.fromkeys(meanings.values()):
            yield ", ".join(name for name in meanings if meanings[name] == meaning), meaning


def _keys(defaults: Any, prefix: str, with_init: dict[str, Any]) -> Iterator[Entry]:
    kind = type(defaults)
    meanings = {name: text for base in kind.__mro__[::-1] for name, text in _docstrings(base)}
    for name, field in kind.model_fields.items():
        key = prefix + (field.alias or name)
        if hasattr(field.default, "model_dump"):
            yield from _keys(field.default, f"{key}.", {})
        elif key != "settings":
            default = None if key == "game" else getattr(defaults, name, None)
            notes = [f"{key}: {_as_typed(default)}"]
            notes += [f"({_as_typed(with_init[name])} with init)"] if name in with_init else []
            if get_origin(field.annotation) is Literal:
                notes.append(f"(one of {', '.join(map(str, get_args(field.annotation)))})")
            yield " ".join(notes), field.description or " ".join(meanings.get(name, "").split())


def _docstrings(kind: type) -> Iterator[tuple[str, str]]:
    """The text under each field. pydantic could read it too, but would at every import."""
    if getattr(kind, "__pydantic_fields__", None):
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
        for line, below in pairwise(vars(definition)["body"]):
            match line, below:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, text


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
