"""Checkpoint files: safetensors with JSON metadata. Reading one runs no code."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError
from torch import Tensor

from hearts_env import Rules, __version__
from hearts_env.encoding.features_v1 import ENCODING_VERSION
from hearts_env.errors import InputError

from ..config.method import NetworkConfig
from ..config.schema import Budget, GameConfig
from ..networks.network import Network, build_network, module_of

FORMAT, FORMAT_VERSION = "hearts-checkpoint", 1
MAX_BYTES, MAX_HEADER_BYTES = 4 << 30, 8 << 20
_METADATA_KEY = "hearts"
# A value is this many times the relative reward, which brings a typical hand to about ±1.
POINTS_SCALE = 2.5


class Progress(BaseModel):
    """How far a run has come. With the seed, it fixes every schedule and random draw to follow."""

    updates: NonNegativeInt = 0
    hands: NonNegativeInt = 0
    decisions: NonNegativeInt = 0
    seconds: dict[str, float] = {}  # By phase, and in total.

    def share_of(self, budget: Budget) -> float:
        if budget.seconds is not None:
            return self.seconds.get("total", 0.0) / budget.seconds
        return self.hands / (budget.hands or 1)


class Metadata(BaseModel):
    format: str = FORMAT
    version: int = FORMAT_VERSION
    package_version: str = __version__
    encoding: int = ENCODING_VERSION
    network: NetworkConfig
    games: list[GameConfig] = Field(min_length=1)
    objective: Literal["hand", "match"]
    seed: int
    progress: Progress


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `network.*`, and for resuming `optimizer.*` and `snapshots.*` too."""

    metadata: Metadata
    tensors: Mapping[str, Tensor]
    source: str = ""
    sha256: str = ""

    @property
    def games(self) -> tuple[Rules, ...]:
        return tuple(game.rules for game in self.metadata.games)

    def group(self, name: str) -> dict[str, Tensor]:
        return subgroup(self.tensors, name)

    def weights_only(self) -> "Checkpoint":
        return Checkpoint(self.metadata, prefixed("network", self.group("network")))

    def to_bytes(self) -> bytes:
        tensors = {name: t.detach().cpu().contiguous().clone() for name, t in self.tensors.items()}
        text = self.metadata.model_dump_json(by_alias=True)
        return safetensors.torch.save(tensors, {_METADATA_KEY: text})

    def network(self, allow: Collection[str] = ()) -> Network:
        """The trained network. A class of the user's own is imported only if it is allowed."""
        shape = self.metadata.network
        if shape.class_ is not None and module_of(shape.class_) not in allow:
            raise InputError(
                f"{self.source} needs the network class {shape.class_!r}, and loading it runs that "
                f"module's code. If you trust it, pass --allow {module_of(shape.class_)}"
            )
        with torch.random.fork_rng(devices=[]):
            network = build_network(shape, self.metadata.objective == "match")
        self.load_into(network)
        return network

    def load_into(self, network: Network) -> None:
        weights = self.group("network")
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            detail = str(error).splitlines()[-1].strip()[:300]
            raise InputError(
                f"{self.source}: its weights do not fit the network: {detail}"
            ) from None
        if any(weight.isnan().any() for weight in weights.values()):
            raise InputError(f"{self.source} is damaged: its weights hold NaN")


def prefixed(name: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{name}.{key}": tensor for key, tensor in tensors.items()}


def subgroup(tensors: Mapping[str, Tensor], name: str) -> dict[str, Tensor]:
    return {k[len(name) + 1 :]: tensor for k, tensor in tensors.items() if k.startswith(f"{name}.")}


def read_checkpoint(path: Path) -> Checkpoint:
    if not path.is_file():
        raise InputError(f"{path} is not a checkpoint file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than a checkpoint can be ({MAX_BYTES >> 30} GiB)")
    # One open file serves throughout, since a running trainer may replace the path meanwhile.
    with path.open("rb") as file:
        start = file.read(9)
        header_size = int.from_bytes(start[:8], "little")
        if len(start) == 9 and (start[8:] != b"{" or header_size > MAX_HEADER_BYTES):
            raise InputError(f"{path} is not a checkpoint: it is no safetensors file")
        header = start[8:] + file.read(min(max(header_size - 1, 0), MAX_HEADER_BYTES))
        if len(start) < 9 or len(header) < header_size:
            raise InputError(f"{path} is cut short: it ends inside its header")
        metadata = _metadata(path, header)
        file.seek(0)
        data = file.read()
    try:
        tensors = safetensors.torch.load(data)
    except (safetensors.SafetensorError, KeyError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from None
    return Checkpoint(metadata, tensors, str(path), hashlib.sha256(data).hexdigest())


def _metadata(path: Path, header: bytes) -> Metadata:
    try:
        values: dict[str, Any] = json.loads(json.loads(header)["__metadata__"][_METADATA_KEY])
        ours = values["format"] == FORMAT
        newer = values["version"] > FORMAT_VERSION or values.get("encoding", 0) > ENCODING_VERSION
    except (ValueError, KeyError, TypeError, RecursionError):
        ours = False
    if not ours:
        raise InputError(f"{path} is not a Hearts checkpoint: another program wrote it")
    if newer:
        raise InputError(f"{path} was written by a newer version of this package: upgrade it")
    try:
        return Metadata.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is damaged: {key}: {problem['msg']}") from None
