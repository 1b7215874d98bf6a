"""A person's match against copies of one agent. The browser and the terminal both drive it."""

from collections.abc import Sequence
from dataclasses import replace

from hearts_env import AgentError, Game, IllegalMoveError, InputError, Record, Rules
from hearts_env.agents.names import Entrant

from .bot import Advice, Bot
from .scenes import Json, closing_scene, scene, score_sheet, setting

PERSON = 0
_PLACES = {3: "W E", 4: "W N E", 5: "W NW NE E", 6: "W NW N NE E"}
_PLACE_NAMES = {"W": "West", "NW": "Northwest", "N": "North", "NE": "Northeast", "E": "East"}


class Match:
    """It waits for the person: to move, or to go on after a hand.

    `scenes` is what the person has seen since they last acted; the last one is the present.
    If an opponent fails, `failure` is set and the match stops where it is.
    """

    game: Game

    def __init__(self, rules: Rules, entrant: Entrant, seed: int) -> None:
        self.rules, self.entrant = rules, entrant
        places = _PLACES[rules.players].split()
        self.setting = setting(
            rules, ["You", *map(_PLACE_NAMES.__getitem__, places)], ["You", *places]
        )
        self.failure: AgentError | None = None
        self.scenes: list[Json] = []
        self._seed = seed
        if not entrant.outside:  # Compile now, and not while the page waits for the first answer.
            Bot(entrant, seed, "warm-up").choose(Game(rules, 0).view())
        self._start(0)

    @property
    def between_hands(self) -> bool:
        return self.scenes[-1]["turn"] is None

    @property
    def sheet(self) -> list[Json]:
        return score_sheet(self.rules, self.game.history)

    def move(self, cards: Sequence[int]) -> None:
        """Play one card, or pass all of a pass. A refused move changes nothing."""
        wanted = self._cards_wanted()
        if len(cards) != wanted:
            raise IllegalMoveError(f"choose {'one card' if wanted == 1 else f'{wanted} cards'}")
        self.game = self._after(cards)
        self._show_and_answer()

    def go_on(self) -> None:
        """Begin the next hand, or a new match if this one is over."""
        if not self.between_hands:
            raise IllegalMoveError("this hand is not over")
        if self.game.over:
            self._start(self._number + 1)
        else:
            self._begin_hand()

    def hint(self, chosen: Sequence[int] = ()) -> Advice:
        """The agent's advice in the person's seat, given the cards `chosen` so far for a pass."""
        if len(chosen) >= self._cards_wanted():
            raise IllegalMoveError("there is no card left to choose")
        # An agent with a memory must not remember advice that was never followed.
        adviser = self._bot(PERSON) if self.entrant.make else self._bots[PERSON]
        return adviser.advise(self._after(chosen).view(PERSON))

    def record(self) -> Record:
        """The finished hands only: a record shows everyone's cards."""
        if not self.game.history:
            raise InputError("there is nothing to save until a hand is finished")
        return replace(self._whole_record(), hands=self.game.history)

    def _whole_record(self) -> Record:
        return self.game.record(["human", *[self.entrant.name] * (self.rules.players - 1)])

    def _start(self, number: int) -> None:
        game = Game(self.rules, self._seed, purpose="evaluation", episode_number=number)
        self._number = number
        self._bots = [self._bot(seat) for seat in range(self.rules.players)]
        self.game = game
        self._begin_hand()

    def _bot(self, seat: int) -> Bot:
        return Bot(self.entrant, self._seed, f"match {self._number}, seat {seat}")

    def _begin_hand(self) -> None:
        self._finished = len(self.game.history)
        self._show_and_answer()

    def _cards_wanted(self) -> int:
        if self.between_hands or self.game.turn != PERSON:
            raise IllegalMoveError("it is not your turn")
        return self.rules.pass_count if self.game.view(PERSON).passing else 1

    def _after(self, cards: Sequence[int]) -> Game:
        game = self.game.copy()
        for card in cards:
            game.play(card)
        return game

    def _show_and_answer(self) -> None:
        """Let the opponents move until the person is to act or the hand ends."""
        game, self.scenes = self.game, []
        while len(game.history) == self._finished:
            view, seat = game.view(PERSON), game.view().seat
            if not (view.passing and self.scenes):  # Others' passes are nothing to watch.
                self.scenes.append(scene([view], self._finished))
            if seat == PERSON:
                return
            try:
                game.play(self._bots[seat].choose(game.view(seat)))
            except AgentError as error:
                error.record, self.failure = self._whole_record(), error
                return
        self.scenes.append(closing_scene(game, [PERSON]))
