"""The commands that put an agent at a table: `play`, `replay`, `advise` and `bot`."""

import atexit
import gc
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .hosting import hosting_agents, note
from .options import AGENT_HELP, Agent, Allow, Json, argument, flag, option, passing_on

if TYPE_CHECKING:
    from ..apps.play.review import Review

_Port = Annotated[int, option("N", "The local port.", "a free one", min=0, max=65535)]
_NoBrowser = Annotated[bool, flag("--no-browser", "Print the address without opening a browser.")]
_PriceSeed = Annotated[int, option("S", "For the prices, and an agent that draws at random.")]
_PRICED_IN_A_FILE = 20  # More than a match to 100 points usually lasts.
_PRICED_HANDS = "How many hands of a game are priced, from its first."


def _priced_on(what: str, default: str) -> Any:
    text = f"How many possible deals each {what} is priced on."
    return option("N", text, default, min=2, max=10_000)


@passing_on("variant players rule")
def play_command(
    agent: Agent = "pretrained",
    terminal: Annotated[
        bool, flag("--terminal", "Play here, as text, instead of in a browser.")
    ] = False,
    port: _Port = 0,
    no_browser: _NoBrowser = False,
    seed: Annotated[int | None, option("S", "Picks the deals.", "at random")] = None,
    allow: Allow = None,
    **game: Any,
) -> None:
    """Play a match against an agent, in a browser or in the terminal."""
    from hearts_env.agents.names import resolve

    from ..apps.play.match import Match, keeping_unsaved
    from ..apps.play.play_app import play_app
    from ..apps.play.server import listen, serve
    from ..apps.play.terminal import play_in_terminal
    from ..evaluation.terms import GameChoice

    seed = secrets.randbits(63) if seed is None else seed
    with ExitStack() as stack:
        # Before the agent loads, which may take a while, so that a port in use is told at once.
        listener = None if terminal else stack.enter_context(listen(port))
        with hosting_agents(seed):
            entrant = resolve(agent, allow or ())
            match = Match(GameChoice(**game).rules_for([entrant]), entrant, seed)
            note(match.coach.caution)
        stack.enter_context(keeping_unsaved(match))
        if listener is None:
            play_in_terminal(match)
        elif not match.failure:
            serve(play_app(match), listener, open_browser=not no_browser)
    if match.failure:
        with hosting_agents(seed):  # Which adds the traceback and saves the game.
            raise match.failure


def replay_command(
    file: Annotated[Path, argument("FILE", "Saved games, one a line.")],
    game: Annotated[int, option("N", "Which game of the file, counting from 1.", min=1)] = 1,
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="AGENT", help=f"Show what it thinks. {AGENT_HELP}"),
    ] = None,
    out: Annotated[
        Path | None, option("FILE", "Write one self-contained HTML file, and serve nothing.")
    ] = None,
    force: Annotated[bool, flag("--force", "Let --out replace a file.")] = False,
    port: _Port = 0,
    no_browser: _NoBrowser = False,
    seed: _PriceSeed = 0,
    allow: Allow = None,
    deals: Annotated[int | None, _priced_on("move", "64")] = None,
    priced_hands: Annotated[
        int | None, option("N", _PRICED_HANDS, f"all, or {_PRICED_IN_A_FILE} with --out", min=0)
    ] = None,
) -> None:
    """Step through a saved game, and see what each move cost."""
    from hearts_env import InputError, Record
    from hearts_env.agents.names import resolve
    from hearts_env.checks import checked_seed
    from hearts_env.files.atomic import replacing_text

    from ..apps.play.coach import DEALS, Coach
    from ..apps.play.page import page
    from ..apps.play.replay_app import KEPT_GAMES, SavedGames, replay_app
    from ..apps.play.review import Judge, Review
    from ..apps.play.server import listen, serve

    saved = SavedGames(file)
    record = saved.pick(game)
    if agent is None and (deals, priced_hands) != (None, None):
        raise InputError("--deals and --priced-hands are for an agent's prices: give --agent too")
    if out and out.is_file():
        if out.samefile(file):
            raise InputError(f"--out {out} is the record itself: give another name")
        if not force:
            raise InputError(f"{out} exists already: give another name, or --force to replace it")
    if priced_hands is None:
        priced_hands = _PRICED_IN_A_FILE if out else sys.maxsize

    @lru_cache(KEPT_GAMES)
    def review_of(record: Record) -> Review:
        if entrant is None:
            return Review(record)
        seats = range(record.rules.players)
        coach = Coach(entrant, record.rules, deals or DEALS, seed)
        return Review(record, Judge(entrant, coach, seed, seats, priced_hands))

    # The port is taken and the file opened first, so that no work is lost if either fails.
    with ExitStack() as stack:
        written = stack.enter_context(replacing_text(out)) if out else None
        listener = None if out else stack.enter_context(listen(port))
        with hosting_agents(checked_seed(seed)):
            entrant = None if agent is None else resolve(agent, allow or ())
            review = review_of(record)
            note(review.judge.coach.caution if review.judge else None)
            # A served page asks for the other hands itself.
            hands = _work_through(review, len(record.hands) if out else 1)
        if written:
            where = {"game": game, "games": saved.count, "hands": hands}
            written.write(page("replay", review.outline() | where))
        elif listener:
            serve(replay_app(saved, game, review_of), listener, open_browser=not no_browser)
    if out:
        typer.echo(f"Wrote game {game} of {saved.count} to {out}.", err=True)


def _work_through(review: "Review", hands: int) -> list[dict[str, Any]]:
    if not review.judge:
        return [review.hand(index) for index in range(hands)]
    priced, label = review.judge.priced_hands, f"Pricing on {review.judge.coach.deals} deals"
    if priced < hands:
        typer.echo(
            f"Only the first {priced} of {hands} hands are priced (--priced-hands).", err=True
        )
    bar = typer.progressbar(
        range(hands), label=label, show_pos=True, show_eta=priced >= hands, file=sys.stderr
    )
    with bar as indices:
        return [review.hand(index) for index in indices]


def _typed(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Your game so far")


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Loading Numba makes many objects and little garbage: this saves a seventh of the wait."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_rarely()
@passing_on("variant players rule")
def advise_command(
    agent: Annotated[list[str] | None, argument("AGENT", AGENT_HELP, "pretrained")] = None,
    dealt: Annotated[
        str | None, _typed("--hand", "CARDS", 'All that you were dealt, as in "2c 10h Q♠ ...".')
    ] = None,
    direction: Annotated[
        str | None, _typed("--pass", "WHERE", "left, right, across or none.")
    ] = None,
    passed: Annotated[str | None, _typed("--passed", "CARDS", "The cards that you gave.")] = None,
    received: Annotated[
        str | None, _typed("--received", "CARDS", "The cards that you got.")
    ] = None,
    plays: Annotated[
        str | None,
        _typed("--plays", "CARDS", "Every card of this hand, in order, up to your turn."),
    ] = None,
    scores: Annotated[
        str | None, _typed("--scores", "A,B,...", "Before this hand: yours, and then leftwards.")
    ] = None,
    hands_played: Annotated[
        int | None, _typed("--hands-played", "N", "How many hands came before this one.")
    ] = None,
    deals: Annotated[int | None, _priced_on("choice", "64, or 32 for a pass")] = None,
    seed: _PriceSeed = 0,
    as_json: Json = False,
    allow: Allow = None,
    **game: Any,
) -> None:
    """Advise on a hand that you type. With no cards, follow a real game move by move."""
    from hearts_env import InputError
    from hearts_env.agents.names import resolve
    from hearts_env.checks import checked_seed
    from hearts_env.errors import brief

    from ..apps.advice import typed
    from ..apps.advice.adviser import Adviser
    from ..apps.advice.following import follow
    from ..apps.advice.printing import advice_text
    from ..evaluation.terms import GameChoice

    name, *strays = agent or ["pretrained"]
    if strays:
        raise InputError(
            f"{brief(' '.join(agent or ()))} stands outside any option: put quotes around "
            'cards or scores that have spaces between them, as in --plays "2c 10c"'
        )
    if dealt is None and (passed or received or plays or as_json):
        raise InputError("give --hand too: the cards that you were dealt")
    with hosting_agents(checked_seed(seed)):
        entrant = resolve(name, allow or ())
        rules = GameChoice(**game).rules_for([entrant])
        adviser = Adviser(entrant, rules, deals, seed)
        note(adviser.caution)

    def advise(hand: typed.TypedHand) -> dict[str, Any]:
        with hosting_agents(seed):
            return adviser.advise(hand)

    hand = typed.match_so_far(rules, scores, hands_played)
    if direction is not None:
        offset = typed.read_choice("--pass", direction, typed.directions(rules))
        hand = replace(hand, pass_offset=offset)
    if dealt is None:
        follow(hand, advise)
        return
    texts = {"dealt": dealt, "passed": passed, "received": received, "plays": plays}
    cards: dict[str, Any] = {key: typed.read_cards(text or "") for key, text in texts.items()}
    advice = advise(typed.on_turn(replace(hand, **cards)))
    print(json.dumps(advice) if as_json else advice_text(advice))


def bot_command(agent: Agent = "pretrained", allow: Allow = None) -> None:
    """Serve an agent to another program: a line of JSON in, a line with its card out."""
    from hearts_env.agents.bots.serving import serve
    from hearts_env.agents.names import resolve

    # A copy of standard output, since whatever the agent prints goes to standard error.
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "wb") as replies, hosting_agents(0):
        entrant = resolve(agent, allow or ())
        if sys.stdin.isatty():
            print("Waiting for requests, one a line, as docs/bots.md describes.", file=sys.stderr)
        serve(entrant, sys.stdin.buffer, replies)
