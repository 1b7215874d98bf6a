"""Playing many duels, in this process or in workers, with the same outcomes either way."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from itertools import groupby
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from typing import TextIO, TypeAlias, TypeVar

import cloudpickle

from hearts_env import AgentError, InputError
from hearts_env.agents.bots.command import CommandAgent

from ..errors import TrainingError
from .duel import Duel, Outcome, Tally, is_shared_with_memory
from .field import Field
from .isolation import AgentProcess, note_failing_lines
from .terms import Terms

# Takes a duel's number and some of its chunks, and gives a function that waits for their tallies.
_Submit: TypeAlias = Callable[[int, list[range]], Callable[[], list[Tally]]]
_Item = TypeVar("_Item")
_TASKS_A_WORKER = 4


def play_duels(
    duels: Sequence[Duel], terms: Terms, field: Field | None = None, records: TextIO | None = None
) -> dict[Duel, Outcome]:
    """The outcomes in the order given, without the duels of an agent that `field` has dropped.

    Results are taken in order, so an agent fails just where it would without workers.
    """
    field, outcomes = field or Field(), {}
    shared = any(is_shared_with_memory(entrant) for duel in duels for entrant in duel.entrants)
    workers = 1 if shared else terms.workers  # Copies of such an object would remember less.
    with (
        terms.progress_bar(sum(duel.schedule.deals for duel in duels)) as advance,
        _in_this_process(duels) if workers == 1 else _in_workers(duels, workers) as submit,
    ):
        tasks = (
            (duel, chunks, list if field.has_dropped(duel) else submit(number, chunks))
            for number, duel in enumerate(duels)
            for chunks in _shares(duel, keep_whole=1 < workers <= len(duels))
        )
        for duel, parts in groupby(_ahead(tasks, _TASKS_A_WORKER * workers), lambda task: task[0]):
            tallies: list[Tally] = []
            for _, chunks, wait in parts:
                with field.excusing():
                    for tally in [] if field.has_dropped(duel) else wait():
                        if records:
                            records.write(tally.records)
                        tally.records = ""
                        tallies.append(tally)
                advance(sum(map(len, chunks)))
            if not field.has_dropped(duel):
                outcomes[duel] = Outcome.of(tallies)
    return {duel: outcome for duel, outcome in outcomes.items() if not field.has_dropped(duel)}


def _shares(duel: Duel, keep_whole: bool) -> list[list[range]]:
    """Every worker that shares a duel would have to start its agents' processes."""
    chunks = duel.chunks()
    return [chunks] if keep_whole and _processes(duel) else [[chunk] for chunk in chunks]


def _processes(duel: Duel) -> list[AgentProcess | CommandAgent]:
    return [e.agent for e in duel.entrants if isinstance(e.agent, AgentProcess | CommandAgent)]


def _ahead(items: Iterable[_Item], count: int) -> Iterator[_Item]:
    """The same items, each taken from `items` this many steps before it is given."""
    waiting: deque[_Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


class _Host:
    """Plays chunks, and keeps an agent's process only from its first duel to its last."""

    def __init__(self, duels: Sequence[Duel]) -> None:
        self._duels = duels
        self._last = {each: n for n, duel in enumerate(duels) for each in _processes(duel)}

    def play(self, number: int, chunks: list[range]) -> list[Tally]:
        duel = self._duels[number]
        for process, last in self._last.items():
            if last < number:
                process.close()
        for process in _processes(duel):
            if isinstance(process, AgentProcess):  # A bot starts at its first move.
                process.start(duel.schedule.rules)
        return [duel.play(chunk) for chunk in chunks]

    def close(self) -> None:
        for process in self._last:
            process.close()


@contextmanager
def _in_this_process(duels: Sequence[Duel]) -> Iterator[_Submit]:
    with closing(_Host(duels)) as host:
        yield lambda number, chunks: partial(host.play, number, chunks)


@contextmanager
def _in_workers(duels: Sequence[Duel], workers: int) -> Iterator[_Submit]:
    try:
        packed = cloudpickle.dumps(duels)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"an agent cannot be copied to workers ({error}): give it by name, as in file.py:name"
        ) from None
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _begin_working, (packed, lifeline))
    with lifeline, our_end, pool:
        try:
            yield lambda number, chunks: pool.submit(_work, number, chunks).result
        except BaseException as error:
            our_end.close()  # The pool would wait for the chunks that are being played.
            if not isinstance(error, BrokenProcessPool):
                raise
            raise TrainingError(
                "a worker process died. An agent may have crashed it, or memory ran out. "
                "In a script, use workers under `if __name__ == '__main__':`"
            ) from None


_packed_duels = b""  # In a worker.


def _begin_working(packed: bytes, lifeline: Connection) -> None:
    def end_with_lifeline() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    global _packed_duels
    _packed_duels = packed
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # For an agent that is about to import torch.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_lifeline, daemon=True).start()


@cache
def _workers_host() -> _Host:
    host = _Host(pickle.loads(_packed_duels))
    Finalize(None, host.close, exitpriority=0)  # At its end, a worker waits for its children.
    return host


def _work(number: int, chunks: list[range]) -> list[Tally]:
    try:
        return _workers_host().play(number, chunks)
    except AgentError as error:
        note_failing_lines(error)  # Pickling drops the traceback.
        raise
