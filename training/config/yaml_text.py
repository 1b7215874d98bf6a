"""YAML as people type it, within limits, with the line of every key."""

import io
import re
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, TypeAlias

from ruamel.yaml import YAML, MappingNode, Node, SafeRepresenter, ScalarNode, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError

from hearts_env.agents.names import path_name
from hearts_env.checks import parse_scalar
from hearts_env.errors import InputError, brief

MAX_DEPTH = 20
MAX_VALUES = 20_000  # With aliases expanded.

KeyPath: TypeAlias = tuple[str, ...]

_NOT_FINITE = re.compile(r"[-+]?(\.?)(inf|nan|infinity)", re.I)
# These hold names, and a run folder may be called 2024.
_TEXT_KEY = re.compile(r"extends|init|shaping|network.class|monitor.against|.*agents.\d+(.name)?")
# These hold counts, where a dot may be meant to mark the thousands.
_COUNT_KEY = re.compile(r"(?!.*args\.).*(hands|seconds|deals|every|seed|target|width|batches).*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_CURLY_QUOTES = ("“”", "‘’")
# Editors and web pages leave these where plain characters were meant.
_LOOKALIKES = str.maketrans("\xa0\t\u2212\x85\u2028\u2029", "  -\n\n\n", "\u200b")
_LAYOUT = re.compile(
    r"""(?P<kept>(?<!\w)(".*?"|'.*?')|^ *\t(?![ \t]*(#|$)))"""
    r"|[\t\xa0\x85\u200b\u2028\u2029]|\u2212(?=\s)",
    re.M,
)
_TIGHT_KEY = re.compile(r"""(?<!\w)(?:".*?"|'.*?')|(?<=[{,])(\s*\w+:)(?=[\[{,}])""")


@dataclass
class Document:
    """`places` says where each key was written, as in "a.yaml, line 3"."""

    value: Any = None
    places: dict[KeyPath, str] = field(default_factory=dict)


def plain_value(text: str) -> Any:
    """An unquoted value. Unlike YAML 1.1, `3e-4` is a number, `off` a word and `010` ten."""
    if text.lower() in ("null", "~", ""):
        return None
    if word := _NOT_FINITE.fullmatch(text):  # YAML spells these numbers with a dot.
        return parse_scalar(text.replace(".", "")) if word[1] else text
    if re.fullmatch(r"[-+]?\.?\d[\d_.]*", text) and text.count(".") < 2:
        text = text.replace("_", "")
    return text[1:-1] if text[0] + text[-1] in _CURLY_QUOTES else parse_scalar(text)


def holds_text(path: KeyPath) -> bool:
    return "args" not in path and bool(_TEXT_KEY.fullmatch(dotted(path)))


def _scalar(text: str, quoted: bool, path: KeyPath, place: str) -> Any:
    value = plain_value(text.strip())
    if holds_text(path):
        return value if not quoted and isinstance(value, str | None) else text
    if _THOUSANDS.fullmatch(text.strip()) and _COUNT_KEY.fullmatch(dotted(path)):
        choice = f"{text.replace('.', '')} or {value:g}"
        raise InputError(f"{place}: {dotted(path)}: {text} is unclear: write {choice}")
    # Templates and other programs put numbers in quotes.
    return value if not quoted or (type(value) in (int, float) and "args" not in path) else text


def parse_value(text: str, source: str, path: KeyPath) -> Document:
    """The value of an override. The shell has unquoted it, so a name is taken as it stands."""
    text = text.strip()
    is_name = holds_text(path) or ("args" in path[:-1] and " #" in text)
    if is_name and not text.startswith(("'", '"', "[", "{")):
        return Document(_scalar(text, False, path, source), {path: source})
    return parse_yaml(text, source, numbered=False, at=path)


def parse_yaml(text: str, source: str, numbered: bool = True, at: KeyPath = ()) -> Document:
    """`at` is the key whose value the text is. Only nodes are built, so no tag runs any code."""
    reader, yaml = _Reader(source, numbered), YAML(typ="base", pure=True)
    yaml.max_depth = MAX_DEPTH
    text = _LAYOUT.sub(lambda found: found["kept"] or found[0].translate(_LOOKALIKES), text)
    try:  # YAML 1.2 wants a space after the colon in {a:[1]}.
        root = yaml.compose(_TIGHT_KEY.sub(lambda found: found[0] + " " * bool(found[1]), text))
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        if isinstance(error, MaxDepthExceededError):
            problem = f"nested more than {MAX_DEPTH} deep"
        hint = "; indent with spaces, not tabs" if "'\\t'" in problem else ""
        place = reader.place(getattr(error, "problem_mark", None))
        raise InputError(f"{place}: not valid YAML: {problem}{hint}") from None
    return Document(root and reader.read(root, at), {at: source} | reader.places)


def as_yaml(value: Any) -> str:
    """Written as YAML 1.1, whose rules for quotes and numbers suit readers of either version."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.version, yaml.default_flow_style = _Representer, (1, 1), False
    yaml.sort_base_mapping_type_on_output, yaml.width = False, 100_000  # type: ignore[assignment]
    try:
        yaml.dump(value, text)
    except YAMLError as error:
        raise InputError(f"a config holds only plain values: {error}") from None
    return text.getvalue().removeprefix("%YAML 1.1\n---").lstrip().removesuffix("\n...\n")


class _Representer(SafeRepresenter):
    def represent_text(self, text: str) -> Node:
        reads_back = plain_value(text) == text == text.translate(_LOOKALIKES)
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if reads_back else '"')


_Representer.add_representer(str, _Representer.represent_text)
_Representer.add_multi_representer(
    PurePath, lambda self, path: self.represent_text(path_name(path))
)


class _Reader:
    def __init__(self, source: str, numbered: bool) -> None:
        self.source, self.numbered, self.values = source, numbered, 0
        self.places: dict[KeyPath, str] = {}

    def place(self, mark: Any) -> str:
        return f"{self.source}, line {mark.line + 1}" if self.numbered and mark else self.source

    def read(self, node: Node, path: KeyPath) -> Any:
        place = self.places.setdefault(path, self.place(node.start_mark))
        self.values += 1
        if self.values > MAX_VALUES or len(path) > MAX_DEPTH:
            raise InputError(
                f"{place}: with its aliases expanded, it has more than {MAX_VALUES:,} values "
                f"or {MAX_DEPTH} levels"
            )
        if node.ctag.handle and node.ctag.suffix not in ("str", "seq", "map"):
            raise InputError(f"{place}: YAML tags such as {brief(node.tag)} are not supported")
        if isinstance(node, ScalarNode):
            return _scalar(node.value, bool(node.style), path, place)
        if not isinstance(node, MappingNode):
            return [self.read(item, (*path, str(index))) for index, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            place = self.place(key_node.start_mark)
            if not isinstance(key_node, ScalarNode):
                raise InputError(f"{place}: a key must be a plain word")
            if key_node.value == "<<" and isinstance(value_node, MappingNode):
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
    return key if "args" in path else key.translate(_LOOKALIKES).strip().lower()


def dotted(path: KeyPath) -> str:
    return ".".join(part[:60] for part in path)
