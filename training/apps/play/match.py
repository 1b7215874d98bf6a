"""A person's match against copies of one agent. The browser and the terminal both drive it."""

import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from hearts_env import AgentError, Game, IllegalMoveError, InputError, Record, Rules
from hearts_env.agents.names import Entrant
from hearts_env.game.record_files import record_to_json

from .coach import Coach
from .review import Judge, Review
from .scenes import Json, closing_scene, scene, score_sheet, setting
from .seated import Advice, SeatedAgent

PERSON = 0
_PLACES = {3: "W E", 4: "W N E", 5: "W NW NE E", 6: "W NW N NE E"}
_PLACE_NAMES = {"W": "West", "NW": "Northwest", "N": "North", "NE": "Northeast", "E": "East"}


class Match:
    """It waits for the person: to move, or to go on after a hand.

    `scenes` is what the person has seen since they last acted; the last one is the present.
    With `stepwise`, the opponents do not answer at once, but one card for each call of `step`.
    If an opponent fails, `failure` is set and the match stops where it is.
    """

    game: Game
    _review: Review | None

    def __init__(self, rules: Rules, entrant: Entrant, seed: int) -> None:
        self.rules, self.entrant = rules, entrant
        places = _PLACES[rules.players].split()
        self.setting = setting(
            rules, ["You", *map(_PLACE_NAMES.__getitem__, places)], ["You", *places]
        )
        self.failure: AgentError | None = None
        self.scenes: list[Json] = []
        self._left_unsaved: list[Record] = []  # Earlier matches.
        self._seed = seed
        if not entrant.users_code:  # Compile now, and not while the page waits for an answer.
            SeatedAgent(self.entrant, seed, "warm-up").choose(Game(rules, 0).view())
        self._start(0)
        self._show(stepwise=False)

    @property
    def between_hands(self) -> bool:
        return self.scenes[-1]["turn"] is None

    @property
    def waits_for_agent(self) -> bool:
        return not self.failure and self.scenes[-1]["turn"] not in (PERSON, None)

    @cached_property
    def coach(self) -> Coach:
        return Coach(self.entrant, self.rules)

    @property
    def sheet(self) -> list[Json]:
        return score_sheet(self.rules, self.game.history)

    @property
    def is_saved(self) -> bool:
        """Whether the finished hands are."""
        return len(self.game.history) == self._saved_hands

    @property
    def unsaved(self) -> list[Record]:
        """What leaving would lose, with the hand in play: not for the person's eyes until then."""
        view = self.game.view(PERSON)
        if not self.between_hands and (view.passed or PERSON in dict(view.plays)):
            return [*self._left_unsaved, self._whole_record()]
        return self._left_unsaved + ([] if self.is_saved else [self.record()])

    def move(self, cards: Sequence[int], stepwise: bool = False) -> None:
        """Play one card, or pass all of a pass. A refused move changes nothing."""
        wanted = self._cards_wanted()
        if len(cards) != wanted:
            raise IllegalMoveError(f"choose {'one card' if wanted == 1 else f'{wanted} cards'}")
        self.game = self._after(cards)
        self._show(stepwise)

    def step(self) -> None:
        if not self.waits_for_agent:
            raise IllegalMoveError("no opponent is to move")
        self._let_agent_move()
        self._show(stepwise=True)

    def go_on(self, stepwise: bool = False) -> None:
        """Begin the next hand, or a new match if this one is over."""
        if not self.between_hands:
            raise IllegalMoveError("this hand is not over")
        if self.game.over:
            self._left_unsaved = self.unsaved
            self._start(self.number + 1)
        self._finished = len(self.game.history)
        self._show(stepwise)

    def hint(self, chosen: Sequence[int] = ()) -> Advice:
        """The agent's advice in the person's seat, given the cards `chosen` so far for a pass."""
        if len(chosen) >= self._cards_wanted():
            raise IllegalMoveError("there is no card left to choose")
        # An agent with a memory must not remember advice that was never followed.
        with closing(self._seat_agent(PERSON)) as adviser:
            return adviser.advise(self._after(chosen).view(PERSON))

    def beliefs(self) -> list[list[int]]:
        self._cards_wanted()
        return self.coach.beliefs(self.game.view(PERSON))

    @property
    def hint_note(self) -> str:
        """Why a review may fault a card that the hint gave."""
        hinter, coach = self.entrant.name, self.coach.entrant.name
        if self.entrant is not self.coach.entrant:
            return (
                f"The hints are from {hinter} and this review is from {coach}, so they may differ."
            )
        if self.entrant.agent.lookahead:
            return "A hint tries fewer cards, on other deals, so this review may differ from it."
        aim = ", made with the match's score in mind" * (self.entrant.agent.objective == "match")
        return (
            f"A hint is the agent's first impression{aim}. This review plays the choices out, "
            "for the hand's points alone, so it can find a better card than the hint's."
        )

    def review(self) -> Review:
        """The coach's opinion of the person's moves in the finished hands."""
        record = self.record()
        if self._review is None:
            judge = Judge(self.coach.without_lookahead(), self.coach, 0, [PERSON])
            self._review = Review(record, judge, self.setting)
        elif self._review.record != record:
            self._review.follow(record)
        return self._review

    def record(self) -> Record:
        """The finished hands only: a record shows everyone's cards."""
        if not self.game.history:
            raise InputError("there is nothing to save or review until a hand is finished")
        return replace(self._whole_record(), hands=self.game.history)

    def mark_saved(self) -> None:
        self._saved_hands = len(self.game.history)

    def _whole_record(self) -> Record:
        return self.game.record(["human", *[self.entrant.name] * (self.rules.players - 1)])

    def _start(self, number: int) -> None:
        game = Game(self.rules, self._seed, purpose="evaluation", episode_number=number)
        self.number, self._finished, self._saved_hands = number, 0, 0
        self._seated = {seat: self._seat_agent(seat) for seat in range(1, self.rules.players)}
        self.game = game
        self._review = None

    def _seat_agent(self, seat: int) -> SeatedAgent:
        return SeatedAgent(self.entrant, self._seed, f"match {self.number}, seat {seat}")

    def _cards_wanted(self) -> int:
        if self.between_hands or self.game.turn != PERSON:
            raise IllegalMoveError("it is not your turn")
        return self.rules.pass_count if self.game.view(PERSON).passing else 1

    def _after(self, cards: Sequence[int]) -> Game:
        game = self.game.copy()
        for card in cards:
            game.play(card)
        return game

    def _show(self, stepwise: bool) -> None:
        """Show the table, and then the opponents' moves until the person is to act."""
        self.scenes = [self._present()]
        while self.waits_for_agent and not stepwise:
            self._let_agent_move()
            now = self._present()
            if not (self.failure or now["passing"]):  # Others' passes are nothing to watch.
                self.scenes.append(now)

    def _present(self) -> Json:
        if len(self.game.history) > self._finished:
            return closing_scene(self.game, [PERSON])
        return scene([self.game.view(PERSON)], self._finished)

    def _let_agent_move(self) -> None:
        view = self.game.view()
        try:
            self.game.play(self._seated[view.seat].choose(view))
        except AgentError as error:
            error.record, self.failure = self._whole_record(), error


@contextmanager
def keeping_unsaved(match: Match) -> Iterator[None]:
    """A closed terminal, or `kill`, ends the block as an exception does. `nohup` still holds."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [number for number in stops if signal.getsignal(number) == signal.SIG_DFL]
    for number in stops:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        # A closing terminal often sends its signal twice, and people press Ctrl-C twice.
        handlers = {n: signal.signal(n, signal.SIG_IGN) for n in (*stops, signal.SIGINT)}
        try:
            _keep(match)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, signal.SIG_DFL if number in stops else handler)


def _keep(match: Match) -> None:
    if records := match.unsaved:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", prefix="hearts-match-", suffix=".jsonl", delete=False
        ) as file:
            file.writelines(record_to_json(record) + "\n" for record in records)
        with suppress(OSError):  # The terminal may be gone.
            print(f"What you played and did not save is in {file.name}", file=sys.stderr)
