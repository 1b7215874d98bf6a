"""Playing many duels, in this process or in workers, with the same outcomes either way."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, groupby
from typing import TextIO, TypeAlias, TypeVar

import psutil

from hearts_env import AgentError, InputError
from hearts_env.agents.entrant import note_failing_lines
from hearts_env.agents.processes.base import RemoteAgent

from ..errors import TrainingError
from .duel import Chunk, Duel, Outcome, Tally
from .field import Field
from .terms import Terms

# Takes a duel's number and a chunk, and gives a function that waits for its tally.
_Submit: TypeAlias = Callable[[int, Chunk], Callable[[], Tally]]
_Item = TypeVar("_Item")
_TASKS_A_WORKER = 4


def play_duels(
    duels: Sequence[Duel], terms: Terms, field: Field | None = None, records: TextIO | None = None
) -> dict[Duel, Outcome]:
    """The outcomes in the order given, without the duels of an agent that `field` has dropped.

    Results are taken in order, so an agent fails just where it would without workers.
    """
    field, outcomes, workers = field or Field(), {}, terms.workers
    games = sum(duel.schedule.deals * len(duel.schedule.seatings) for duel in duels)
    with (
        terms.progress_bar(games) as advance,
        _in_this_process(duels) if workers == 1 else _in_workers(duels, workers) as submit,
    ):
        tasks = (
            (duel, chunk, None if field.has_dropped(duel) else submit(number, chunk))
            for number, duel in enumerate(duels)
            for chunk in duel.chunks()
        )
        for duel, parts in groupby(_ahead(tasks, _TASKS_A_WORKER * workers), lambda task: task[0]):
            tallies: list[Tally] = []
            for _, chunk, wait in parts:
                with field.excusing():
                    if wait and not field.has_dropped(duel):
                        tallies.append(wait())
                if records and chunk.seatings.stop == len(duel.schedule.seatings):
                    _write_by_deal(records, [tally for tally in tallies if tally.records])
                advance(len(chunk.deals) * len(chunk.seatings))
            if not field.has_dropped(duel):
                outcomes[duel] = Outcome.of(tallies, duel.schedule)
    return {duel: outcome for duel, outcome in outcomes.items() if not field.has_dropped(duel)}


def _write_by_deal(file: TextIO, tallies: Sequence[Tally]) -> None:
    """Move the records of these tallies, which are of the same deals, to the file."""
    file.writelines(chain.from_iterable(zip(*(tally.records for tally in tallies), strict=True)))
    for tally in tallies:
        tally.records = []


def _ahead(items: Iterable[_Item], count: int) -> Iterator[_Item]:
    """The same items, each taken from `items` this many steps before it is given."""
    waiting: deque[_Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


class _Host:
    """Plays chunks, and keeps the processes of only the agents that are playing."""

    def __init__(self, duels: Sequence[Duel]) -> None:
        self._duels, self._playing = duels, set[RemoteAgent]()

    def play(self, number: int, chunk: Chunk) -> Tally:
        duel = self._duels[number]
        self.close({each.agent for each in duel.entrants if isinstance(each.agent, RemoteAgent)})
        return duel.play(chunk)

    def close(self, but: Iterable[RemoteAgent] = ()) -> None:
        earlier, self._playing = self._playing, set(but)
        for agent in earlier - self._playing:
            agent.rest()


@contextmanager
def _in_this_process(duels: Sequence[Duel]) -> Iterator[_Submit]:
    with closing(_Host(duels)) as host:
        yield lambda number, chunk: partial(host.play, number, chunk)


@contextmanager
def _in_workers(duels: Sequence[Duel], workers: int) -> Iterator[_Submit]:
    import cloudpickle
    from loky import BrokenProcessPool, ProcessPoolExecutor

    try:
        arguments = cloudpickle.dumps(duels), os.getpid()
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"an agent cannot be copied to workers ({error}): give it by name, as in file.py:name"
        ) from None
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
    with ProcessPoolExecutor(workers, initializer=_hire, initargs=arguments, env=threads) as pool:
        try:
            yield lambda number, chunk: pool.submit(_work, number, chunk).result
        except BaseException as error:
            pool.shutdown(kill_workers=True)
            if isinstance(error, BrokenProcessPool):
                raise TrainingError(
                    "a worker process died: an agent may have crashed it, or memory ran out"
                ) from None
            raise


_workers_host: _Host


def _hire(duels: bytes, employer: int) -> None:
    def end_with_employer() -> None:
        while psutil.pid_exists(employer):
            time.sleep(0.5)
        os._exit(1)

    global _workers_host
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_employer, daemon=True).start()
    _workers_host = _Host(pickle.loads(duels))


def _work(number: int, chunk: Chunk) -> Tally:
    try:
        return _workers_host.play(number, chunk)
    except AgentError as error:
        note_failing_lines(error)  # Pickling drops the traceback.
        raise
