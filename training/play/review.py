"""A saved game as the scenes of a replay, with an agent's opinion of each move."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from hearts_env import Game, HandRecord, Record, SeatView, card_name
from hearts_env.agents.names import Entrant
from hearts_env.records import replay

from .bot import Advice, Bot
from .scenes import Json, closing_scene, scene, score_sheet, setting


def review(record: Record, entrant: Entrant | None = None, seed: int = 0) -> Json:
    """All that the replay page shows. A scene before a move has that `move`."""
    rules, seats = record.rules, range(record.rules.players)
    bots = [Bot(entrant, seed, f"seat {seat}") for seat in seats] if entrant else []
    names, initials = [f"Seat {seat}" for seat in seats], [str(seat) for seat in seats]
    positions = replay(record)
    scenes: list[Json] = []
    for hand in record.hands:
        game, *_ = islice(positions, max(len(hand.moves), 1))
        scenes.extend(_hand_scenes(game, hand, bots))
    return {
        "setting": setting(rules, names, initials) | {"occupants": list(record.names)},
        "sheet": score_sheet(rules, record.hands, record.start_hand_number),
        "agent": entrant.name if entrant else None,
        "scenes": scenes,
    }


def disagreement(advice: Advice, card: int) -> Json:
    """How much more probability the agent gives its favourite choice than that of `card`."""
    choices = advice.choices
    favourite = next(iter(choices))
    gap = choices[favourite] - next(share for cards, share in choices.items() if card in cards)
    return {"favourite": card_name(favourite[0]), "gap": round(gap, 4)}


def _hand_scenes(game: Game, hand: HandRecord, bots: Sequence[Bot]) -> Iterator[Json]:
    seats, finished = range(game.rules.players), len(game.history)
    for _ in hand.moves:
        view = game.view()
        candidates = _next_cards(view, hand)
        if bots:
            advice = bots[view.seat].advise(view)
            # A record keeps no order within a pass, so take the one that the agent likes best.
            card = max(candidates, key=advice.shares.__getitem__)
            opinion = {"advice": advice.to_json(), **disagreement(advice, card)}
        else:
            card, opinion = min(candidates), {}
        move = {"card": card_name(card), **opinion}
        yield scene([game.view(seat) for seat in seats], finished) | {"move": move}
        game.play(card)
    if hand.points is None:
        yield scene([game.view(seat) for seat in seats], finished)
    else:
        yield closing_scene(game, seats)


def _next_cards(view: SeatView, hand: HandRecord) -> Collection[int]:
    if view.passing:
        return [card for card in hand.passes[view.seat] if card not in view.passed]
    return [hand.plays[len(view.plays)]]
