"""Train as sb3_features.py does, save the model, and judge it with `hearts eval`.

pip install sb3-contrib
python examples/maskable_ppo.py --out runs/sb3.zip
hearts eval examples/maskable_ppo.py:agent,model=runs/sb3.zip --against heuristic
"""

import argparse
from pathlib import Path

from sb3_contrib import MaskablePPO
from sb3_features import learn, make_env
from stable_baselines3.common.env_util import make_vec_env

from hearts_env import PolicyAgent


def agent(model: str) -> PolicyAgent:
    """The saved model as an agent. Its file is a pickle: load only one that you trust."""
    loaded = MaskablePPO.load(model)

    def policy(observations, masks):
        return loaded.predict(observations, action_masks=masks, deterministic=True)[0]

    return PolicyAgent(policy, batched=True, observation="features")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train MaskablePPO on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3.zip"))
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    model = learn(make_vec_env(make_env, n_envs=64), args.steps, args.seed)
    with args.out.open("xb") as file:
        model.save(file)
    print(f"Saved {args.out}")
