"""The `hearts` command. Each subcommand imports what it needs when it runs, to keep help quick."""

import io
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand

from ..errors import Interrupted, MissingPackageError, TrainingError, needing_packages
from . import evaluate, play, reference, train

_COMMANDS = (
    *(train.train_command, train.sweep_command, train.report_command),
    *(evaluate.eval_command, evaluate.rank_command),
    *(evaluate.benchmark_command, evaluate.exploit_command),
    *(play.play_command, play.replay_command, play.advise_command, play.bot_command),
    reference.reference_command,
)
RUN_ERROR, USER_ERROR, AGENT_ERROR = 1, 2, 3


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Train, evaluate and play Hearts agents.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in _COMMANDS:
        app.command(command.__name__.removesuffix("_command"), cls=_Command)(command)
    return app


def main() -> None:
    # The networks are small: more threads only fight each other. `workers` uses more cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with needing_packages():
            build_app()(prog_name="hearts", windows_expand_args=False)
    except Exception as error:
        from hearts_env.errors import AgentError, InputError

        statuses = {
            AgentError: AGENT_ERROR,
            InputError: USER_ERROR,
            MissingPackageError: USER_ERROR,
            OSError: USER_ERROR,
            TrainingError: RUN_ERROR,
        }
        for kind, status in statuses.items():
            if isinstance(error, kind):
                _leave(f"Error: {error}", error, status)
        raise


def _leave(message: str, error: BaseException, status: int) -> NoReturn:
    with suppress(OSError):  # The terminal may be gone.
        print(message, *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
    sys.exit(status)


class _Command(TyperCommand):
    """It refuses a repeated option, and gives `--against` all the names that follow it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if given.count(option) > 1 and not (option.multiple or vars(option).get("is_flag")):
                ctx.fail(f"{option.opts[0]} is given twice, and takes one value.")
        if any(option.name == "against" and option.multiple for option in given):
            args = self._with_opponents(ctx, args)
        return super().parse_args(ctx, args)

    def _with_opponents(self, ctx: Any, args: list[str]) -> list[str]:
        """A shell turns `--against runs/b*` into `--against runs/b1 runs/b2`."""
        marked, opponents = list(args), False
        for at, (before, word) in enumerate(zip(["", *args], args, strict=False)):
            if word.startswith("-"):
                opponents = word.partition("=")[0] == "--against"
            elif opponents and before != "--against":
                marked[at] = f"--against={word}"
        values = self.make_parser(ctx).parse_args(list(marked))[0]
        if any(values.get(each.name) for each in self.params if each.required):
            return marked
        # No agent is named elsewhere, so they follow the opponent.
        if self.name == "eval" and len(set(marked) - set(args)) > 1:
            ctx.fail("These names could be agents or opponents: name the agents first.")
        return args

    def invoke(self, ctx: Any) -> Any:
        """Typer would swallow the message of an `Interrupted`, as of any `KeyboardInterrupt`."""
        try:
            return super().invoke(ctx)
        except Interrupted as stop:
            _leave(str(stop), stop, 128 + stop.signal_number)
