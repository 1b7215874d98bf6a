"""Declaring a command's options, and those that several commands share."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer


def argument(metavar: str, text: str, default: str | bool = True) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=default)


def option(metavar: str, text: str, default: str | bool = True, **more: Any) -> Any:
    """`default` is what the help says of it."""
    return typer.Option(metavar=metavar, help=text, show_default=default, **more)


def flag(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, **more)


AGENT_HELP = (
    "random, heuristic, shooter, search, stranger, pretrained, expert, a run folder, a "
    "checkpoint, module:name, file.py:name, file.py or exec:COMMAND. Options follow commas, as "
    "in search,effort=200."
)
_ALLOW_HELP = (
    "Let a checkpoint import its own network class from this module or file, wherever that now "
    "lies. Repeatable."
)
_SEATS_HELP = "Seats for the agent: 1 puts it (or its team) against the rest."
_VARIANT_HELP = "hearts, olsen, spot, cutthroat, omnibus, partnership, tiny or mini."
_RULE_HELP = "Change a rule, as in moon=off, pass_cycle=1,3 or card_points=JD:-10. Repeatable."
_GAME: Any = {"rich_help_panel": "Game (by default the checkpoint's own, or else hearts for 4)"}

Agent = Annotated[str, argument("AGENT", AGENT_HELP)]
Allow = Annotated[list[str] | None, option("MODULE", _ALLOW_HELP)]
Json = Annotated[bool, flag("--json", "Print one JSON object instead of a table.")]
Out = Annotated[Path | None, option("DIR", "The run folder.", "a new one in runs")]


def _shared(
    deals: Annotated[
        int | None, option("N", "Deals, each played in every seating.", "2000")
    ] = None,
    seats: Annotated[int | None, option("N", _SEATS_HELP, "half the table")] = None,
    seed: Annotated[int, option("S", "Picks the deals.")] = 0,
    workers: Annotated[int, option("N", "Processes to play in. It changes no figure.")] = 1,
    allow: Allow = None,
    variant: Annotated[str | None, option("NAME", _VARIANT_HELP, **_GAME)] = None,
    players: Annotated[int | None, option("N", "3 to 6.", **_GAME)] = None,
    rule: Annotated[list[str] | None, option("KEY=VALUE", _RULE_HELP, **_GAME)] = None,
) -> None: ...


def passing_on(names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add these options of `_shared` to a command. Its `**` gets them as `Terms` takes them."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            if "rule" in given:
                given["options"] = rule_options(given.pop("rule"))
            if "allow" in given:
                given["allow"] = given["allow"] or ()
            command(**given)

        *own, _ = inspect.signature(command).parameters.values()
        shared = map(inspect.signature(_shared).parameters.__getitem__, names.split())
        vars(run)["__signature__"] = inspect.Signature([*own, *shared])
        return run

    return decorate


_MAX_RULE_LENGTH = 2000
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def rule_options(rule_pairs: Sequence[str] | None) -> dict[str, Any]:
    """The keyword arguments of `Rules` that each `--rule KEY=VALUE` stands for."""
    from hearts_env.checks import parse_scalar
    from hearts_env.errors import InputError, brief, suggest
    from hearts_env.rules.options import FLAGS, OPTIONS

    options: dict[str, Any] = {}
    for pair in rule_pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        name = name.lower().replace("-", "_")
        if not equals or not text or len(pair) > _MAX_RULE_LENGTH:
            raise InputError(f"--rule takes a short KEY=VALUE, as in moon=off, not {brief(pair)}")
        if name in ("variant", "players"):
            raise InputError(f"{name} has an option of its own: --{name}")
        if name not in OPTIONS:
            raise InputError(f"{brief(name)} is no rule option: {suggest(name, OPTIONS)}")
        if name in options:
            raise InputError(f"--rule {name} is given twice")
        if name == "pass_cycle":
            options[name] = list(map(parse_scalar, _words(text)))
        elif name == "card_points":
            options[name] = _card_points(text)
        elif name == "deck":
            options[name] = " ".join(_words(text))
        elif name in FLAGS:
            options[name] = _TRUTH.get(text.lower(), text)
        else:
            options[name] = parse_scalar(text.strip("\"'"))
    return options


def _words(text: str) -> list[str]:
    """The items of a list or mapping, with or without its brackets and quotes."""
    return re.findall(r"""[^\s,:=\[\](){}"']+""", text)


def _card_points(text: str) -> dict[str, float | str]:
    from hearts_env.checks import parse_scalar
    from hearts_env.errors import InputError, brief

    words = _words(text)
    cards, points = words[::2], words[1::2]
    if len(cards) != len(points) or len(set(cards)) < len(cards):
        raise InputError(
            f"card_points takes each card once with its points, as in JD:-10, not {brief(text)}"
        )
    return dict(zip(cards, map(parse_scalar, points), strict=True))
