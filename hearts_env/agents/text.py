"""`TextAgent`: a language model as an agent."""

import json
import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..cards import card_name
from ..checks import one_of, whole_number
from ..core.layout import Ints
from ..errors import AgentError, IllegalMoveError, InputError, brief
from ..game.prompt import cards_wanted, legal_line
from ..game.replies import cards_in
from ..game.view import SeatView
from ..game.views import Views
from .base import BatchedAgent

_LOG_FORMAT = {"format": "hearts-env-exchange", "version": 1}
_LOCK = threading.Lock()  # Not on the agent, which must be able to be copied.


class TextAgent(BatchedAgent):
    """Plays the cards that `model(prompt) -> reply` chooses. The model must remember nothing.

    With `batched=True` it gets a list of prompts instead, and with `threads` it is called from
    that many at once. A bad reply is asked for again `retries` times, with the reason. Then
    `on_invalid` plays a "random" legal card, or will "raise". `log` is a file to add each prompt
    and reply to.

    >>> from hearts_env import Game
    >>> agent = TextAgent(lambda prompt: "Those spades must go. I pass **K♠**.")
    >>> card_name(agent.act(Game(seed=1).view())), agent.asked_moves, agent.invalid_moves
    ('KS', 1, 0)
    """

    def __init__(
        self,
        model: Callable[[Any], Any],
        *,
        batched: bool = False,
        threads: int = 1,
        retries: int = 1,
        on_invalid: str = "random",
        log: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        if not callable(model):
            raise InputError(f"model must be a function of a prompt, not {brief(model)}")
        self.model, self._batched = model, batched
        self._threads = whole_number("threads", threads, 1, 1024)
        if batched and self._threads > 1:
            raise InputError("give batched or threads, not both")
        self._retries = whole_number("retries", retries, 0, 100)
        self._raises = one_of("on_invalid", on_invalid, ("random", "raise")) == "raise"
        self._log = None if log is None else _checked_log(log)
        self.asked_moves = 0  # Those that were not forced.
        self.invalid_moves = 0  # Those of them that ended in a random card.
        # The rest of each pass that was given in one reply. Only the view that it is for finds it.
        self._passes: dict[Hashable, list[Sequence[int]]] = {}

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        cards = np.array([view.legal[0] for view in views], np.int64)
        open_ = {i: view for i, view in enumerate(views) if len(view.legal) > cards_wanted(view)}
        chosen = {i: rest for i, view in open_.items() if (rest := self._rest_of_pass(view))}
        chosen |= self._ask({i: view for i, view in open_.items() if i not in chosen})
        with _LOCK:
            self.asked_moves += len(open_)
            self.invalid_moves += len(open_) - len(chosen)
            for index, view in open_.items():
                card, *rest = chosen.get(index) or [_any_card(view, seeds[index])]
                cards[index] = card
                if rest:
                    self._passes.setdefault(_point_in_pass(view, card), []).append(rest)
        return cards

    def _rest_of_pass(self, view: SeatView) -> Sequence[int]:
        key = _point_in_pass(view)
        with _LOCK:
            *others, rest = self._passes.pop(key, [()])
            if others:  # Several tables may show the same view.
                self._passes[key] = others
        return rest

    def _ask(self, views: dict[int, SeatView]) -> dict[int, Sequence[int]]:
        """The cards for each view that gets a usable reply."""
        chosen: dict[int, Sequence[int]] = {}
        problems: dict[int, str | None] = dict.fromkeys(views)
        for _ in range(1 + self._retries):
            prompts = {index: _prompt(views[index], why) for index, why in problems.items()}
            problems = {}
            for index, reply in self._replies(prompts):
                try:
                    chosen[index] = cards_in(reply, views[index])
                except IllegalMoveError as error:
                    problems[index] = str(error)
                self._save(prompts[index], reply, chosen.get(index, ()), problems.get(index))
        if self._raises and problems:
            index = next(iter(problems))
            raise _failure(index, f"gave no usable reply: {problems[index]}")
        return chosen

    def _replies(self, prompts: dict[int, str]) -> Iterator[tuple[int, str]]:
        """Each reply as it comes, so that those before a failure are saved."""
        texts, pool = list(prompts.values()), ThreadPoolExecutor(self._threads)
        index = next(iter(prompts), 0)
        try:
            if self._batched and texts:
                replies = iter(_one_each(self.model(texts), len(texts)))
            else:
                replies = (pool.map if self._threads > 1 else map)(self.model, texts)
            for index in prompts:
                reply = next(replies)
                if not isinstance(reply, str | None):  # A server gives None for an empty reply.
                    raise TypeError(f"a reply must be a string, not {brief(reply)}")
                yield index, reply or ""
        except Exception as error:
            raise _failure(index, f"got {error!r} from its model") from error
        finally:
            pool.shutdown(cancel_futures=True)

    def _save(self, prompt: str, reply: str, cards: Sequence[int], problem: str | None) -> None:
        if self._log:
            entry = {"prompt": prompt, "reply": reply, "cards": list(map(card_name, cards))}
            line = json.dumps(_LOG_FORMAT | entry | {"problem": problem}) + "\n"
            with self._log.open("ab", buffering=0) as file:  # One write, so processes can share it.
                file.write(line.encode())


def _prompt(view: SeatView, problem: str | None) -> str:
    if problem is None:
        return view.to_text()
    return f"{view.to_text()}\n\nYour last reply could not be used: {problem}.\n{legal_line(view)}"


def _one_each(replies: Any, count: int) -> list[Any]:
    listed = [replies] if isinstance(replies, str) else list(replies)
    if len(listed) != count:
        raise ValueError(f"{count} prompts need as many replies, not {len(listed)}")
    return listed


def _point_in_pass(view: SeatView, *also_passed: int) -> Hashable:
    hand = view.rules, view.seat, view.hand_number, view.scores, view.pass_offset, view.dealt
    return hand, view.passing, frozenset((*view.passed, *also_passed))


def _any_card(view: SeatView, seed: int) -> int:
    return int(np.random.default_rng(int(seed) % 2**64).choice(view.legal))


def _failure(index: int, reason: str) -> AgentError:
    """Naming the view spares the model from being asked about each one again."""
    error = AgentError("TextAgent", reason)
    error.index = index
    return error


def _checked_log(name: str | os.PathLike[str]) -> Path:
    path, opening = Path(name).expanduser().absolute(), json.dumps(_LOG_FORMAT)[:-1].encode()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            found = file.read(len(opening))
    except OSError as error:
        raise InputError(f"the log {name} cannot be written: {error.strerror}") from None
    if found not in (b"", opening):
        raise InputError(f"{name} holds something other than prompts and replies: name a new file")
    return path
