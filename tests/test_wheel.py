"""The full and the light install hold the same files, and the light one plays with what it has."""

import re
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from training.config import bundled_names

ROOT = Path(__file__).parents[1]
SHOW_CONFIGS = "import training.config as config; print(config.__file__, *config.bundled_names())"
PLAY = """
import gymnasium, hearts_env, training.apps.play.server
from training.cli import main

env = gymnasium.make("Hearts-v0", opponents="pretrained", render_mode="rgb_array")
env.step(env.reset(seed=0)[1]["action_mask"].argmax())
print(env.render().shape, hearts_env.__file__)
for command in sys.argv[1:]:
    sys.argv = ["hearts", *command.split()]
    try:
        main()
    except SystemExit as stopped:
        print("status", stopped.code)
"""


def unpacked_wheel(project, folder):
    (wheel,) = WheelBuilder(str(project)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return metadata.Distribution.at(*(folder / "site").glob("*.dist-info"))


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    return unpacked_wheel(ROOT, tmp_path_factory.mktemp("full"))


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    return unpacked_wheel(ROOT / "light", tmp_path_factory.mktemp("light"))


def needed_by(package):
    """The names of all that pip would install for it."""
    found = {canonicalize_name(package.name)}
    for each in map(Requirement, package.requires or ()):
        if not each.marker or each.marker.evaluate({"extra": ""}):
            found |= needed_by(metadata.distribution(each.name))
    return found


def test_the_wheel_holds_the_configs_the_weights_and_the_pages(full):
    site = full.locate_file("")
    for version in range(4):
        assert (site / f"hearts_env/policy/weights/pretrained-v{version}.safetensors").is_file()
    for path in (
        "apps/play/static/play.js",
        "configs/pretrained/pretrained.yaml",
        "py.typed",
    ):
        assert (site / "training" / path).is_file()
    shown = subprocess.check_output([sys.executable, "-c", SHOW_CONFIGS], cwd=site, text=True)
    assert shown.startswith(str(site)) and shown.strip().endswith(" ".join(bundled_names()))


def test_the_light_wheel_differs_only_in_its_dependencies(full, light):
    assert sorted(light.files) == sorted(full.files)
    assert list(map(repr, light.entry_points)) == list(map(repr, full.entry_points))
    for key in ("Name", "Version", "Requires-Python"):
        assert light.metadata[key] == full.metadata[key]
    left_out = map(Requirement, set(full.requires) ^ set(light.requires))
    names = {each.name for each in left_out if not each.marker}
    assert names == {"torch", "tensorboard", "matplotlib"}


def test_the_light_install_plays_and_says_what_training_needs(light, tiny_run):
    needed, site = needed_by(light), light.locate_file("")
    absent = [
        module
        for module, owners in metadata.packages_distributions().items()
        if needed.isdisjoint(map(canonicalize_name, owners))
    ]
    assert {"torch", "scipy", "matplotlib"} <= set(absent)
    working = [
        "eval pretrained --deals 2 --save ../games.jsonl",
        f"rank {tiny_run} random --deals 2",
        f"exploit {tiny_run} --lookahead 1 --deals 1",
        "replay ../games.jsonl --agent pretrained --out ../replay.html",
        "advise --hand 3c,9c,Jc,2d,5d,Td,2h,7h,Ah,2s,8s,Ks,Qs --pass left",
        "bot pretrained",
        "reference",
    ]
    refused = ["train quick", "exploit pretrained", f"report {tiny_run}"]
    refused += ["sweep quick seed=1,2 --out ../sweep"]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent}))" + PLAY
    command = [sys.executable, "-c", script, *working, *refused]
    done = subprocess.run(command, cwd=site, input="", capture_output=True, text=True)
    statuses = re.findall(r"^status (\d+)", done.stdout, re.M)
    assert statuses == ["0"] * len(working) + ["2"] * len(refused), done.stderr
    assert str(site) in done.stdout
    assert done.stderr.count("not installed: run `pip install .`") == len(refused)
