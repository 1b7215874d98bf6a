"""A wheel holds the files that a checkout finds beside the code."""

import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from training.config import bundled_names

ROOT = Path(__file__).parents[1]
SHOW_CONFIGS = "import training.config as config; print(config.__file__, *config.bundled_names())"


def test_the_wheel_holds_the_configs_the_weights_and_the_pages(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for path in ("policy/weights/pretrained-v0.safetensors", "play/static/play.js", "py.typed"):
        assert (site / "training" / path).is_file()
    shown = subprocess.check_output([sys.executable, "-c", SHOW_CONFIGS], cwd=site, text=True)
    assert shown.startswith(str(site)) and shown.strip().endswith(" ".join(bundled_names()))
