"""YAML as people type it, within limits, with the line of every key."""

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import yaml

from hearts_env.errors import InputError, brief

MAX_DEPTH = 20
MAX_VALUES = 20_000  # With aliases expanded.

KeyPath: TypeAlias = tuple[str | int, ...]

_INTEGER = re.compile(r"[-+]?\d[\d_]{0,60}", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)(e[-+]?\d+)?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NOT_FINITE = {".nan": "nan", ".inf": "inf", "+.inf": "inf", "-.inf": "-inf"}
# Word processors and web pages put these where plain characters were meant.
_LOOKALIKES = str.maketrans({"\u00a0": " ", "\u2212": "-", "\u200b": None})
_CURLY_QUOTES = ("“”", "‘’")


@dataclass
class Document:
    """`places` says where each key was written, as in "a.yaml, line 3"."""

    value: Any = None
    places: dict[KeyPath, str] = field(default_factory=dict)


def plain_value(text: str) -> Any:
    """An unquoted value. Unlike YAML 1.1, `3e-4` is a number, `off` a word and `010` ten."""
    word = text.lower()
    if word in _WORDS:
        return _WORDS[word]
    if _INTEGER.fullmatch(word):
        return int(word.replace("_", ""))
    if _NUMBER.fullmatch(word) or word in _NOT_FINITE:
        return float(_NOT_FINITE.get(word, word).replace("_", ""))
    if len(text) > 1 and text[0] + text[-1] in _CURLY_QUOTES:
        return text[1:-1]
    return text


def parse_yaml(text: str, source: str, numbered: bool = True) -> Document:
    reader = _Reader(source, numbered)
    try:
        root = _Composer(text.translate(_LOOKALIKES)).get_single_node()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = f"{error.context}, {error.problem}" if error.context else str(error.problem)
        hint = "; indent with spaces, not tabs" if "'\\t'" in problem else ""
        raise InputError(f"{reader.place(mark)}: not valid YAML: {problem}{hint}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None
    return Document(root and reader.read(root, ()), reader.places)


class _Composer(yaml.BaseLoader):
    """Builds nodes only, so no tag can construct an object."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(
                problem=f"nested more than {MAX_DEPTH} deep", problem_mark=self.get_mark()
            )
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        # PyYAML refuses a tab even after a value, where editors leave them unseen.
        while self.peek() == "\t":
            length = 1
            while self.peek(length) in " \t":
                length += 1
            indents = self.allow_simple_key and not self.flow_level
            if indents and self.peek(length) not in "#\r\n\0":
                return
            self.forward(length)
            super().scan_to_next_token()


class _Reader:
    def __init__(self, source: str, numbered: bool) -> None:
        self.source, self.numbered, self.values = source, numbered, 0
        self.places: dict[KeyPath, str] = {}

    def place(self, mark: Any) -> str:
        return f"{self.source}, line {mark.line + 1}" if self.numbered and mark else self.source

    def read(self, node: yaml.Node, path: KeyPath) -> Any:
        place = self.places.setdefault(path, self.place(node.start_mark))
        self.values += 1
        if self.values > MAX_VALUES or len(path) > MAX_DEPTH:
            raise InputError(
                f"{place}: with its aliases expanded, it has more than {MAX_VALUES:,} values "
                f"or {MAX_DEPTH} levels"
            )
        if not re.fullmatch(r"tag:yaml.org,2002:(str|seq|map)", node.tag):
            raise InputError(f"{place}: YAML tags such as {brief(node.tag)} are not supported")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else plain_value(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.read(item, (*path, index)) for index, item in enumerate(node.value)]
        return self._mapping(node, path)

    def _mapping(self, node: yaml.Node, path: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            place = self.place(key_node.start_mark)
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a plain word")
            if key_node.value == "<<" and isinstance(value_node, yaml.MappingNode):
                merged |= self.read(value_node, path)
                continue
            key = normal_key(key_node.value, path)
            if key in mapping:
                first = self.places[(*path, key)].rpartition(", ")[2]
                raise InputError(f"{place}: {dotted((*path, key))} is repeated (first at {first})")
            self.places[(*path, key)] = place
            mapping[key] = self.read(value_node, (*path, key))
        return merged | mapping


def normal_key(key: str, path: KeyPath) -> str:
    """Our keys ignore letter case. Those under `args` belong to the user's code, and keep it."""
    return key if "args" in path else key.strip().lower()


def dotted(path: KeyPath) -> str:
    return ".".join(str(part)[:60] for part in path)
