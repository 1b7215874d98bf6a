"""Make the animation in the README: the start of a hand between heuristic agents, from seat 0.

python examples/animate.py table.gif
"""

import argparse
from pathlib import Path

from PIL import Image

from hearts_env import hearts_v0, load_agent


def film(players: int, seed: int, moves: int) -> list[Image.Image]:
    env = hearts_v0.env(players=players, render_mode="rgb_array", render_seat=0)
    env.reset(seed=seed)
    player, frames = load_agent("heuristic"), []
    while len(frames) < moves:
        view = env.view(env.agent_selection)
        if not view.passing:
            frames.append(Image.fromarray(env.render()))
        env.step(player.act(view))
    return frames


def save_gif(frames: list[Image.Image], path: Path) -> None:
    # With one palette for all frames, the file stores only what changes between them.
    sample = Image.new("RGB", (frames[0].width, 2 * frames[0].height))
    sample.paste(frames[0])
    sample.paste(frames[-1], (0, frames[0].height))
    palette = sample.quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, "GIF", save_all=True, append_images=rest, duration=650, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Save a short game as a GIF.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--seed", type=int, default=3)
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another name")
    save_gif(film(args.players, args.seed, moves=33), args.out)
