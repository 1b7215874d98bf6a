import json
import shutil

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from training.config import load_config


def copy_run(run, folder, *overrides, seed=0, noise=0.0, **metadata):
    """A copy of a run, as if trained with this seed and these changes. `noise` shifts weights."""
    shutil.copytree(run, folder, ignore=shutil.ignore_patterns("tensorboard"))
    config = load_config(folder / "config.yaml", [*overrides, f"seed={seed}"])
    (folder / "config.yaml").write_text(json.dumps(config.to_dict()), encoding="utf-8")
    for path in folder.rglob("*.safetensors"):
        games = [rules.to_dict() for rules in config.rules]
        rewrite_checkpoint(path, noise, seed=seed, games=games, **metadata)
    return folder


def rewrite_checkpoint(path, noise, **changes):
    with safe_open(path, "numpy") as file:
        metadata = json.loads(file.metadata()["hearts"]) | changes
        names = sorted(name for name in list(file.keys()) if name.startswith("network."))
        weights = {name: file.get_tensor(name) for name in names}
    random = np.random.RandomState(metadata["seed"])  # Its stream never changes.
    for name, weight in weights.items():
        weights[name] = weight + random.normal(0, noise, weight.shape).astype(np.float32)
    save_file(weights, path, {"hearts": json.dumps(metadata)})
