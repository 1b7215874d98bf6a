"""The light install's metadata is the project's own, less the heavy dependencies."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

LEFT_OUT = ("torch", "tensorboard", "matplotlib")


class LightMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = Path(self.root, "../pyproject.toml").read_text(encoding="utf-8")
        full = tomllib.loads(text)["project"]
        metadata.update({key: full[key] for key in metadata["dynamic"] if key in full})
        metadata["dependencies"] = [
            line for line in full["dependencies"] if Requirement(line).name not in LEFT_OUT
        ]
