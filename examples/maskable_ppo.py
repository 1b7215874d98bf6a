"""Train sb3-contrib's MaskablePPO against random opponents, then judge it with `hearts eval`.

pip install sb3-contrib
python examples/maskable_ppo.py --out runs/sb3.zip
hearts eval examples/maskable_ppo.py:agent,model=runs/sb3.zip --against random
"""

import argparse
from pathlib import Path

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from hearts_env import PolicyAgent


def make_env() -> gymnasium.Env:
    return gymnasium.make("hearts_env:Hearts-v0", opponents="random", episode="hand")


def train(steps: int, seed: int) -> MaskablePPO:
    model = MaskablePPO(
        "MlpPolicy",
        make_vec_env(make_env, n_envs=32),
        n_steps=64,
        batch_size=256,
        n_epochs=2,
        gamma=1.0,
        learning_rate=1e-3,
        seed=seed,
    )
    return model.learn(steps)


def agent(model: str) -> PolicyAgent:
    """The saved model as an agent. Its file is a pickle: load only one that you trust."""
    loaded = MaskablePPO.load(model)

    def policy(observations, masks):
        return loaded.predict(observations, action_masks=masks, deterministic=True)[0]

    return PolicyAgent(policy, batched=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train MaskablePPO on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3.zip"))
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    model = train(args.steps, args.seed)
    with args.out.open("xb") as file:
        model.save(file)
    print(f"Saved {args.out}")
