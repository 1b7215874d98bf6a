"""What is public is kept for good. A line of the list may be added, but never changed or removed.

To rewrite the list after adding something: python -m tests.test_public_interface
"""

import dataclasses
import inspect
from functools import cached_property
from pathlib import Path

import gymnasium
import typer

import hearts_env
import training
from training.cli import build_app
from training.config.loading import known_keys

LIST = Path(__file__).with_name("public_interface.txt")


def call_lines(name, function):
    """A line for each parameter, so that a new optional one changes no old line."""
    yield f"{name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(parameters):
        place = f"{position}: " if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({place}{parameter.replace(annotation=parameter.empty)})"


def class_lines(name, kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    yield from (f"{name}.{field.name}" for field in fields)
    ours = [base for base in kind.__mro__ if base.__module__.startswith(("hearts_env", "training"))]
    for member, value in (item for base in ours for item in vars(base).items()):
        if member.startswith("_"):
            continue
        if isinstance(value, property | cached_property):
            yield f"{name}.{member}"
        elif inspect.isfunction(value) or isinstance(value, classmethod):
            yield from call_lines(f"{name}.{member}", getattr(kind, member))


def interface():
    made_by_users = {"Rules", "Game", "Batch", "PolicyAgent", "Record", "HandRecord"}
    networks = {"CardScorer", "PlayReader"}  # Their other methods serve the trainer.
    for package in (hearts_env, training):
        for name in package.__all__:
            value, full_name = getattr(package, name), f"{package.__name__}.{name}"
            yield full_name
            if inspect.isfunction(value) or name in made_by_users:
                yield from call_lines(full_name, value)
            if name in networks:
                yield from call_lines(full_name, value)
                yield from call_lines(f"{full_name}.forward", value.forward)
            elif inspect.isclass(value):
                yield from class_lines(full_name, value)
    for module in (hearts_env.hearts_v0, hearts_env.olsen_v0):
        yield from (f"{module.__name__}.{name}" for name in module.__all__)
    environments = {
        "env": hearts_env.hearts_v0.env(),
        "parallel_env": hearts_env.hearts_v0.parallel_env(),
        "make": gymnasium.make("Hearts-v0").unwrapped,
        "make_vec": gymnasium.make_vec("Hearts-v0"),
    }
    for name, env in environments.items():
        yield from class_lines(name, type(env))
        if name != "parallel_env":
            yield from call_lines(name, type(env))
    yield from class_lines("checkpoint", type(training.load_agent("pretrained")))
    for name, command in typer.main.get_command(build_app()).commands.items():
        for option in command.params:
            if option.opts[0].startswith("-"):
                yield f"hearts {name} {option.opts[0]}"
    yield from (f"config {'.'.join(key)}" for key in known_keys())


def test_the_public_interface_is_the_listed_one():
    assert set(interface()) == set(LIST.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    LIST.write_text("\n".join(sorted(set(interface()))) + "\n", encoding="utf-8")
