"""The sections of a config that a checkpoint keeps, and what all sections share."""

from importlib import import_module
from types import ModuleType
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_serializer,
    model_validator,
)

from ..checks import one_of, split_reference
from ..rules.options import FLAGS, Rules

# A module is written against `networks.base.Backend`, and plays without torch. `module:Class` is
# a torch module such as a user would write, which gets the card features and `network.args`.
NETWORKS = {
    "card-scorer": "hearts_env.policy.networks.card_scorer",
    "play-reader": "hearts_env.policy.networks.play_reader",
}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _reference(value: Any) -> Any:
    if isinstance(value, str) and split_reference(value) is None:
        raise ValueError(f"must be module:name or path/file.py:name, not {value!r}")
    return value


Whole = Annotated[int, BeforeValidator(_whole)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Reference = Annotated[str, BeforeValidator(_reference)]
Width = Annotated[Whole, Field(ge=1, le=2048)]
Depth = Annotated[Whole, Field(ge=0, le=16)]
CardWidth = Annotated[Whole, Field(ge=1, le=512)]
Name = BeforeValidator(_lowered)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, values: Any) -> Any:
        """A heading's keys may all be commented out, and 1e6 is a whole number."""
        if not isinstance(values, dict):
            return {} if values is None else values
        counts = {name for name, field in cls.model_fields.items() if field.annotation is int}
        return {key: _whole(value) if key in counts else value for key, value in values.items()}


class GameConfig(Section):
    """`Rules` checks the keys: `variant`, `players` and any rule option."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _playable(self) -> Self:
        _ = self.rules
        return self

    @property
    def rules(self) -> Rules:
        options = dict(self.model_extra or {})
        for name in FLAGS:
            if isinstance(options.get(name), str):
                options[name] = _SWITCHES.get(options[name].lower(), options[name])
        return Rules(**options)

    def __eq__(self, other: object) -> bool:
        """By the game, however it was spelled."""
        return isinstance(other, GameConfig) and self.model_dump() == other.model_dump()

    @model_serializer(mode="wrap")
    def _resolved(self, dump: Any) -> dict[str, Any]:
        own = {key: value for key, value in dump(self).items() if key in type(self).model_fields}
        rules = self.rules
        return {"variant": rules.variant, "players": rules.players, **rules.changes(), **own}


class NetworkConfig(Section):
    kind: Annotated[str, Name] = "card-scorer"
    """`card-scorer` or `play-reader`."""
    width: Width = 96
    """The width of the trunk."""
    depth: Depth = 1
    """The residual layers in the trunk."""
    card_width: CardWidth = 32
    """The width of the layers that score a card."""
    gated: bool = False
    """Whether the table gates the layers that score a card."""
    guess_width: Annotated[Whole, Field(ge=1, le=512)] = 64
    """The width of a play reader's guess."""
    alike: Annotated[Literal["any", "lowest", "separate"], Name] = "any"
    """Which of the cards that play alike it plays, or that they are separate choices."""
    class_: Annotated[Reference | None, Field(alias="class")] = None
    """Your own torch module, as `module:Class` or `file.py:Class`."""
    args: dict[str, Any] = Field(default={})
    """The arguments of that class."""
    inputs: Annotated[Literal["flat", "features", "features+history"], Name] = "flat"
    """What that class gets. It learns far faster from `features`."""

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        return one_of("kind", kind, NETWORKS)

    def grown_from(self, init: "NetworkConfig") -> "NetworkConfig":
        """The network of a run that starts from `init`: the same, but it may learn to read."""
        keeps = init.alike == "separate" and "alike" not in self.model_fields_set
        own: dict[str, Any] = {} if keeps else {"alike": self.alike}
        if (self.kind, init.kind, init.class_) == ("play-reader", "card-scorer", None):
            own |= {"kind": self.kind, "guess_width": self.guess_width}
        return init.model_copy(update=own)

    @property
    def torch_class(self) -> str | None:
        """The `module:Class` of a network that only torch can run."""
        return self.class_ or (NETWORKS[self.kind] if ":" in NETWORKS[self.kind] else None)

    @property
    def definition(self) -> ModuleType:
        """The file of a kind that has no `torch_class`."""
        return import_module(NETWORKS[self.kind])

    @property
    def module(self) -> str | None:
        """What `--allow` must name for a network class: the part before its colon."""
        return self.class_ and self.class_.rpartition(":")[0]
