"""YAML as people type it, within limits, with the line of every key."""

import io
import os
import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from ruamel.yaml import YAML, Node, SafeRepresenter, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError

from hearts_env.agents.names import path_name
from hearts_env.checks import parse_scalar
from hearts_env.errors import InputError, brief

MAX_DEPTH = 20
MAX_VALUES = 20_000  # With aliases expanded.

KeyPath: TypeAlias = tuple[str, ...]

# These hold names, and a run folder may be called 2024.
_TEXT_KEY = re.compile(
    r"extends|init|shaping|algorithm|network.class|monitor.against|opponents.agents.\d+(.name)?"
)
# These hold counts, where a dot may be meant to mark the thousands.
_COUNT_KEY = re.compile(r"(?!.*args\.).*(hands|seconds|deals|every|seed|target|width|batches).*")
# Editors and web pages leave these where plain characters were meant. Quoted text keeps them.
_LOOKALIKES = str.maketrans("\xa0\t\u2212", "  -", "\u200b")
_LAYOUT = re.compile(r"""(?m)((?<!\w)(?:".*?"|'.*?')|^ *\t(?!\s*(#|$)))|[\t\xa0\u200b]|\u2212\s""")


@dataclass
class ParsedYaml:
    value: Any
    places: dict[KeyPath, str]  # Where each key was written, as in "a.yaml, line 3".


def parse_value(text: str, source: str, path: KeyPath) -> ParsedYaml:
    """The value of an override. The shell has unquoted it, so a name is taken as it stands."""
    text = text.strip()
    is_name = _TEXT_KEY.fullmatch(dotted(path)) or ("args" in path[:-1] and " #" in text)
    if is_name and not text.startswith(("'", '"', "[", "{")):
        return ParsedYaml(_scalar(text, False, path, source), {path: source})
    return parse_yaml(text, source, numbered=False, at=path)


def parse_yaml(text: str, source: str, numbered: bool = True, at: KeyPath = ()) -> ParsedYaml:
    """`at` is the key whose value the text is. Only nodes are built, so no tag runs any code."""
    places, values = dict[KeyPath, str](), count(1)

    def place(mark: Any) -> str:
        return f"{source}, line {mark.line + 1}" if numbered and mark else source

    def read(node: Any, path: KeyPath) -> Any:
        here = places.setdefault(path, place(node.start_mark))
        if next(values) > MAX_VALUES or len(path) > MAX_DEPTH:
            size = f"more than {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise InputError(f"{here}: with its aliases expanded, it has {size}")
        if node.ctag.handle and node.ctag.suffix not in ("str", "seq", "map"):
            raise InputError(f"{here}: YAML tags such as {brief(node.tag)} are not supported")
        if node.id == "scalar":
            return _scalar(node.value, bool(node.style), path, here)
        if node.id == "sequence":
            return [read(item, (*path, str(index))) for index, item in enumerate(node.value)]
        merged, mapping = dict[str, Any](), {}
        for name, value in node.value:
            here = place(name.start_mark)
            if name.id != "scalar":
                raise InputError(f"{here}: a key must be a plain word")
            if (key := normal_key(name.value, path)) == "<<" and value.id == "mapping":
                merged |= read(value, path)
            elif key in mapping:
                first = places[*path, key].rpartition(", ")[2]
                raise InputError(f"{here}: {dotted((*path, key))} is repeated (first at {first})")
            else:
                places[*path, key] = here
                mapping[key] = read(value, (*path, key))
        return merged | mapping

    yaml = YAML(typ="base", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        root = yaml.compose(_LAYOUT.sub(lambda m: m[1] or m[0].translate(_LOOKALIKES), text))
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        if isinstance(error, MaxDepthExceededError):
            problem = f"nested more than {MAX_DEPTH} deep"
        problem += "; indent with spaces, not tabs" * ("'\\t'" in problem)
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{place(mark)}: not valid YAML: {problem}") from None
    return ParsedYaml(root and read(root, at), {at: source} | places)


def _unquoted(text: str) -> Any:
    if text.lower() in ("null", "~", ""):
        return None
    if word := re.fullmatch(r"[-+]?(\.?)(inf|nan|infinity)", text, re.I):  # YAML wants the dot.
        return parse_scalar(text.replace(".", "")) if word[1] else text
    return text[1:-1] if text[0] + text[-1] in ("“”", "‘’") else parse_scalar(text)


def _scalar(text: str, quoted: bool, path: KeyPath, place: str) -> Any:
    key, value = dotted(path), _unquoted(text.strip())
    if _TEXT_KEY.fullmatch(key):
        return value if not quoted and isinstance(value, str | None) else text
    if re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", text.strip()) and _COUNT_KEY.fullmatch(key):
        choice = f"{text.replace('.', '')} or {value:g}"
        raise InputError(f"{place}: {key}: {text} is unclear: write {choice}")
    # Templates and other programs put numbers in quotes.
    return value if not quoted or (type(value) in (int, float) and "args" not in path) else text


def as_yaml(value: Any) -> str:
    """With the quotes and the numbers that PyYAML needs too, since it reads version 1.1."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.version, yaml.default_flow_style = _Representer, (1, 1), False
    yaml.sort_base_mapping_type_on_output, yaml.width = False, 100_000  # type: ignore[assignment]
    yaml.dump(value, text)
    return text.getvalue().removeprefix("%YAML 1.1\n---").lstrip().removesuffix("\n...\n")


class _Representer(SafeRepresenter):
    def text(self, text: str) -> Node:
        reads_back = _unquoted(text) == text == text.translate(_LOOKALIKES) and text.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if reads_back else '"')

    def other(self, value: Any) -> Node:
        if isinstance(value, os.PathLike):
            return self.text(path_name(value))
        if isinstance(value, np.floating):  # `item` would turn a float32's 0.1 into 0.10000000149.
            return self.represent_data(float(str(value)))
        if hasattr(value, "tolist"):
            return self.represent_data(list(value) if np.ndim(value) else value.tolist())
        if isinstance(value, Mapping | Sequence) and not isinstance(value, str):
            return self.represent_data(dict(value) if isinstance(value, Mapping) else list(value))
        raise InputError(f"a config holds only plain values, not {brief(value)}")


_Representer.add_representer(str, _Representer.text)
_Representer.add_representer(OrderedDict, _Representer.other)
_Representer.add_multi_representer(object, _Representer.other)


def normal_key(key: str, path: KeyPath) -> str:
    """Our keys ignore letter case. Those under `args` belong to the user's code, and keep it."""
    return key if "args" in path else key.translate(_LOOKALIKES).strip().lower()


def dotted(path: KeyPath) -> str:
    return ".".join(part[:60] for part in path)
