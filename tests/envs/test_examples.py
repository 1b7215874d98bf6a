"""The examples that need only the development dependencies, run briefly."""

import runpy
import sys
from pathlib import Path

from PIL import Image

from training import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(monkeypatch, script, *arguments):
    monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")


def test_maskable_ppo_trains_and_plays_by_name(monkeypatch, tmp_path):
    model = tmp_path / "new folder" / "model.zip"
    run(monkeypatch, "maskable_ppo.py", "--steps", 2048, "--out", model)
    result = evaluate(f"{EXAMPLES / 'maskable_ppo.py'}:agent,model={model}", "random", deals=20)
    assert result.deals == 20


def test_plain_pytorch_self_play_learns(monkeypatch, capsys):
    run(monkeypatch, "torch_self_play.py", "--updates", 25)
    low = float(capsys.readouterr().out.partition("(")[2].split()[0])
    assert low > 0


def test_the_animation_has_a_frame_for_each_move(monkeypatch, tmp_path):
    run(monkeypatch, "animate.py", tmp_path / "table.gif", "--players", 5)
    with Image.open(tmp_path / "table.gif") as animation:
        assert animation.n_frames == 33
