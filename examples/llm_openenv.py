"""Serve Hearts to trainers that speak OpenEnv. An episode is a hand, and a step is a reply.

pip install openenv
python examples/llm_openenv.py --variant mini --port 8000

    from openenv.core import GenericEnvClient

    with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as env:
        result = env.reset(seed=0)
        while not result.done:
            result = env.step({"reply": model(result.observation["prompt"])})
"""

import argparse
from functools import partial

import gymnasium
import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Reply(Action):
    reply: str


class Prompt(Observation):
    prompt: str
    illegal: bool = False  # The reply chose no legal card, and cost a reward of 1.


class Hearts(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, **arguments):
        super().__init__()
        self.env = gymnasium.make(
            "hearts_env:Hearts-v0", observation="text", episode="hand", seat="random", **arguments
        )
        self._state = State()

    @property
    def state(self) -> State:
        return self._state

    def reset(self, seed=None, episode_id=None, **options) -> Prompt:
        """Episodes with one seed share their deal and seat, as a group in GRPO should."""
        self._state = State(episode_id=episode_id)
        return Prompt(prompt=self.env.reset(seed=seed, options=options)[0])

    def step(self, action: Reply, timeout_s=None) -> Prompt:
        self._state.step_count += 1
        prompt, reward, done, _, info = self.env.step(action.reply)
        while not done and len(legal := self.env.view().legal) == 1:  # Spend no tokens on these.
            prompt, later, done, _, _ = self.env.step(legal[0])
            reward += later
        return Prompt(prompt=prompt, reward=reward, done=done, illegal=info["illegal"])

    def close(self) -> None:
        self.env.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve Hearts through OpenEnv.")
    parser.add_argument("--variant", default="hearts")
    parser.add_argument("--opponents", default="heuristic")
    parser.add_argument("--sessions", type=int, default=64)
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    make = partial(Hearts, variant=args.variant, opponents=args.opponents)
    app = create_fastapi_app(make, Reply, Prompt, max_concurrent_envs=args.sessions)
    uvicorn.run(app, host="127.0.0.1", port=args.port)
