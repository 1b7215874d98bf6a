"""The config keys of the network."""

from importlib import import_module
from types import ModuleType
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from hearts_env.checks import one_of
from hearts_env.errors import InputError

from .built_in import NETWORKS
from .section import Name, Reference, Section, Whole

Width = Annotated[Whole, Field(ge=1, le=2048)]
Depth = Annotated[Whole, Field(ge=0, le=16)]
CardWidth = Annotated[Whole, Field(ge=1, le=512)]


class NetworkConfig(Section):
    kind: Annotated[str, Name] = "card-scorer"
    width: Width = 96
    depth: Depth = 1
    card_width: CardWidth = 32
    gated: bool = False
    guess_width: Annotated[Whole, Field(ge=1, le=512)] = 64
    alike: Annotated[Literal["any", "lowest", "separate"], Name] = "any"
    class_: Annotated[Reference | None, Field(alias="class")] = None
    args: dict[str, Any] = Field(default={})
    inputs: Annotated[Literal["flat", "features", "features+history"], Name] = "flat"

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


class Growth(Section):
    """The sizes to which a run enlarges the network of its `init`."""

    width: Width | None = None
    depth: Depth | None = None
    card_width: CardWidth | None = None

    def applied_to(self, network: NetworkConfig) -> NetworkConfig:
        sizes = self.model_dump(exclude_none=True)
        if sizes and network.torch_class:
            raise InputError(
                f"grow is for the built-in networks, but init has {network.torch_class}"
            )
        for key, size in sizes.items():
            if size < (present := getattr(network, key)):
                raise InputError(f"grow.{key} is {size}, but init's network already has {present}")
        return network.model_copy(update=sizes)
