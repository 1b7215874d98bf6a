"""A search of your own: try each legal card on sampled deals, and let an agent play them out.

python examples/rollout_search.py
hearts eval examples/rollout_search.py:Search,agent=heuristic --against heuristic --deals 20
"""

import argparse
import time

import numpy as np

from hearts_env import Batch, Game, Views, load_agent


class Search:
    def __init__(self, agent="pretrained", deals=64):
        self.agent, self.deals = load_agent(agent), deals
        self.reset(0)

    def reset(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, view):
        cards = np.array(view.legal)
        if len(cards) == 1:
            return cards[0]
        # One copy of the view for each card: equal views get equal deals, for a fair comparison.
        views, seed = Views.of(*[view] * len(cards)), self.random.integers(2**63)
        batch = Batch.sample(views, self.deals, seed, episode="hand")
        rewards = batch.step(cards.repeat(self.deals))
        while not batch.done.all():
            rewards += batch.step(batch.act(self.agent))
        return cards[rewards[:, view.seat].reshape(len(cards), -1).mean(axis=1).argmax()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the search beside the agent on its own.")
    parser.add_argument("--agent", default="pretrained")
    parser.add_argument("--hands", type=int, default=3)
    args = parser.parse_args()
    search = Search(args.agent)
    search.act(Game(seed=0).view())  # The first call loads the compiled code.
    act_batch, totals = search.agent.act_batch, np.zeros(2)

    def timed_act_batch(views, seeds):
        began, cards = time.process_time(), act_batch(views, seeds)
        totals[:] += len(views), time.process_time() - began
        return cards

    search.agent.act_batch, began = timed_act_batch, time.process_time()
    for seed in range(args.hands):
        game = Game(seed=seed, episode="hand")
        while not game.over:
            game.play(search.act(game.view()))
    ours, alone = totals[0] / (time.process_time() - began), totals[0] / totals[1]
    print(f"{ours:,.0f} moves a second, {ours / alone:.0%} of act_batch's on the same positions")
