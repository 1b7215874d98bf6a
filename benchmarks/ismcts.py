"""OpenSpiel's information-set tree search as an agent, whose play shares none of our code.

hearts rank pretrained pretrained-v2 --against benchmarks/ismcts.py --rule pass_count=0 --seats 1

It plays four-player Hearts without the pass, since OpenSpiel cannot redraw every deal after one.
"""

from collections.abc import Iterable

import pyspiel

from hearts_env import Game, InputError, Rules, SeatView, Views

_RULES = Rules("hearts", 4, pass_count=0)
_THEIR_CARD = [card % 13 * 4 + card // 13 for card in range(52)]
_EXPLORATION = 10.0  # In points.


class Ismcts:
    stateless = True

    def __init__(self, simulations: int = 100) -> None:
        self.simulations = simulations
        self._answers: dict[object, int] = {}

    def act(self, view: SeatView) -> int:
        return self._search(view, 0)

    def act_batch(self, views: Views, seeds: Iterable[int]) -> list[int]:
        return [self._answer(views[i], int(seed) % 2**31) for i, seed in enumerate(seeds)]

    def _answer(self, view: SeatView, seed: int) -> int:
        """The bot does not repeat under a seed. Two agents on one deal should get the same luck."""
        if (key := (view.dealt, view.plays, seed)) not in self._answers:
            self._answers[key] = self._search(view, seed)
        return self._answers[key]

    def _search(self, view: SeatView, seed: int) -> int:
        if view.rules != _RULES:
            raise InputError(f"it plays only {_RULES}")
        if len(view.legal) == 1:
            return view.legal[0]
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        choice = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        bot = pyspiel.ISMCTSBot(seed, rollouts, _EXPLORATION, self.simulations, -1, choice)
        return _THEIR_CARD.index(bot.step(_some_state(view, seed)))


def _some_state(view: SeatView, seed: int) -> pyspiel.State:
    """Any deal that fits will do, since the bot draws its own."""
    flags = ("must_break_hearts", "qs_breaks_hearts", "can_lead_hearts_instead_of_qs")
    ours = _RULES.must_break_hearts, _RULES.queen_breaks_hearts, _RULES.lead_hearts_over_queen
    game = pyspiel.load_game("hearts", {"pass_cards": False, **dict(zip(flags, ours, strict=True))})
    state, world = game.new_initial_state(), Game.sample(view, seed)
    state.apply_action(0)  # No pass.
    for one_each in zip(*(world.view(seat).dealt for seat in range(4)), strict=True):
        for card in one_each:
            state.apply_action(_THEIR_CARD[card])
    for _, card in view.plays:
        state.apply_action(_THEIR_CARD[card])
    return state
