"""The `algorithm` key, and the settings that every algorithm's section has."""

from importlib import import_module
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from hearts_env.agents.imports import import_reference
from hearts_env.checks import split_reference
from hearts_env.errors import InputError, suggest
from hearts_env.policy.sections import Name, Section, Share, Whole

from ..errors import needing_packages

# A class's name, in lower case, is that of its section in a config.
ALGORITHMS = {
    "ppo": "training.algorithms.ppo:PPO",
    "mmd": "training.algorithms.mmd:MMD",
    "rnad": "training.algorithms.rnad:RNaD",
    "dmc": "training.algorithms.dmc:DMC",
    "nfsp": "training.algorithms.nfsp:NFSP",
    "psro": "training.algorithms.psro:PSRO",
    "escher": "training.algorithms.escher:ESCHER",
}


class Settings(Section):
    """An algorithm's section of the config. A subclass adds keys, and may change these defaults.

    `from_weights` holds the defaults of a run with `init`, whose knowledge they must not undo.
    """

    from_weights: ClassVar[dict[str, Any]] = {"learning_rate": 1e-4, "trains": "policy"}

    hands_per_update: Annotated[
        Annotated[Whole, Field(ge=1, le=100_000)] | Literal["auto"], Name
    ] = "auto"
    """Over all workers. Under a budget in hands, `auto` is 256."""
    hands_per_worker: int = Field(default=448, ge=1, le=10_000)
    """Each worker's share of an `auto` update under a budget in seconds."""
    minibatches: int = Field(default=7, ge=1, le=10_000)
    """The steps in each epoch."""
    epochs: int = Field(default=1, ge=1, le=100)
    """The passes over an update's decisions."""
    trains: Annotated[Literal["all", "policy", "guess"], Name] = "all"
    """What a play reader learns."""
    guess_share: float = Field(default=1.0, ge=0.01, le=1)
    """The positions that its guess learns from, for each that its policy learns from."""
    optimizer: Annotated[Literal["soap", "adam"], Name] = "soap"
    """SOAP (arXiv 2409.11321) is Adam in the eigenbasis of each layer's gradients."""
    learning_rate: float = Field(default=8e-3, gt=0, le=1)
    """The rate at the start. It falls in a straight line to 0 over the budget."""
    weight_decay: Share = 0.0
    """It is decoupled, as in AdamW."""
    max_grad_norm: float = Field(default=1.0, gt=0)
    """A longer gradient is scaled down to this length."""


def checked_name(name: str) -> str:
    if split_reference(name):
        return name
    if name.strip().lower() not in ALGORITHMS:
        raise ValueError(f"must be file.py:Class or a built-in one: {suggest(name, ALGORITHMS)}")
    return name.strip().lower()


def settings_with_init(kind: type[Settings]) -> dict[str, Any]:
    """The defaults that differ in a run from trained weights."""
    return Settings.from_weights | kind.from_weights


def section_of(algorithm: str) -> str:
    """The key of an algorithm's settings, which is known without running its file."""
    return algorithm.rpartition(":")[2].rpartition(".")[2].strip().lower()


def algorithm_class(algorithm: str) -> Any:
    """This runs the algorithm's file."""
    with needing_packages():
        if algorithm in ALGORITHMS:
            module, _, name = ALGORITHMS[algorithm].partition(":")
            return getattr(import_module(module), name)
        found = import_reference(algorithm)
    settings = getattr(found, "Settings", None)
    if not (isinstance(settings, type) and issubclass(settings, Settings)):
        raise InputError(
            f"algorithm: {algorithm} must be a subclass of training.Algorithm, "
            "with Settings that are a subclass of Algorithm.Settings"
        )
    return found
