"""The config keys of the network and of the learning method."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from hearts_env.agents.imports import split_reference
from hearts_env.errors import InputError

from .section import Added, Name, Reference, Section, Share, Whole

Width = Annotated[Whole, Field(ge=1, le=2048)]
Depth = Annotated[Whole, Field(ge=0, le=16)]
CardWidth = Annotated[Whole, Field(ge=1, le=512)]


class NetworkConfig(Section):
    kind: Annotated[Literal["card-scorer", "play-reader"], Name, Added] = "card-scorer"
    width: Width = 128
    depth: Depth = 1
    card_width: CardWidth = 48
    guess_width: Annotated[Whole, Field(ge=1, le=512), Added] = 64
    class_: Annotated[Reference | None, Field(alias="class")] = None
    args: dict[str, Any] = Field(default={})
    inputs: Annotated[Literal["flat", "features"], Name, Added] = "flat"

    @model_validator(mode="after")
    def _no_ignored_keys(self) -> Self:
        if self.args and self.class_ is None:
            raise ValueError("args are for your own network, so give class too")
        if self.inputs != "flat" and self.class_ is None:
            raise ValueError("inputs are for your own network, so give class too")
        if self.guess_width != 64 and self.kind == "card-scorer":
            raise ValueError("guess_width is for kind: play-reader")
        for key in ("kind", "width", "depth", "card_width"):
            if self.class_ and getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key} is for the built-in network; your class gets only args")
        return self

    def grown_from(self, init: "NetworkConfig") -> "NetworkConfig":
        """The network of a run that starts from `init`: the same, but it may learn to read."""
        if (self.kind, init.kind, init.class_) == ("play-reader", "card-scorer", None):
            return init.model_copy(update={"kind": self.kind, "guess_width": self.guess_width})
        return init

    @property
    def module(self) -> str | None:
        """What `--allow` must name for a network class: the part before its colon."""
        parts = split_reference(self.class_ or "")
        return parts[0] if parts else None


class Growth(Section):
    """The sizes to which a run enlarges the network of its `init`."""

    width: Width | None = None
    depth: Depth | None = None
    card_width: CardWidth | None = None

    def applied_to(self, network: NetworkConfig) -> NetworkConfig:
        sizes = self.model_dump(exclude_none=True)
        if sizes and network.class_:
            raise InputError(f"grow is for the built-in networks, but init has {network.class_}")
        for key, size in sizes.items():
            if size < (present := getattr(network, key)):
                raise InputError(f"grow.{key} is {size}, but init's network already has {present}")
        return network.model_copy(update=sizes)


class PpoConfig(Section):
    hands_per_update: Annotated[
        Annotated[Whole, Field(ge=1, le=100_000)] | Literal["auto"], Name
    ] = "auto"
    hands_per_worker: Annotated[Whole, Field(ge=1, le=10_000), Added] = 256
    minibatches: Annotated[Whole, Field(ge=1, le=10_000)] = 6
    epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
    decision_share: Annotated[float, Field(ge=0.01, le=1)] = 1.0
    trains: Annotated[Literal["all", "policy", "guess"], Name, Added] = "all"
    optimizer: Annotated[Literal["soap", "adam"], Name] = "soap"
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 6e-3
    weight_decay: Share = 0.0
    clip: Annotated[float, Field(gt=0, le=10)] = 0.2
    gae_lambda: Share = 0.8
    entropy: Annotated[float, Field(ge=0, le=10)] = 0.05
    final_entropy: Annotated[float, Field(ge=0, le=10)] = 0.01
    value_weight: Annotated[float, Field(ge=0, le=100)] = 1.0
    max_grad_norm: Annotated[float, Field(gt=0)] = 1.0
