"""Reading a command line so that no word of it is dropped, or taken for something else."""

from typing import Any

from typer.core import TyperCommand


class LiteralCommand(TyperCommand):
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
