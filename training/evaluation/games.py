"""Which game is played: the checkpoint's own, unless the user says otherwise."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hearts_env import InputError, Rules
from hearts_env.agents.names import Entrant
from hearts_env.rules.options import as_rules
from hearts_env.rules.presets import PRESETS


def trained_games(entrant: Entrant) -> tuple[Rules, ...]:
    """Empty for all but checkpoints: an outside agent's `games` could mean anything."""
    games = getattr(entrant.agent, "games", ())
    is_rules = isinstance(games, tuple) and all(isinstance(game, Rules) for game in games)
    return games if is_rules else ()


def training_seed(entrant: Entrant) -> int | None:
    checkpoint = None if entrant.users_code else getattr(entrant.agent, "checkpoint", None)
    return checkpoint.metadata.seed if checkpoint else None


def unfamiliar_game_note(entrant: Entrant, rules: Rules) -> str | None:
    games = trained_games(entrant)
    # The length of a match means nothing to an agent that was trained hand by hand.
    by_hand = (
        training_seed(entrant) is not None and entrant.agent.checkpoint.metadata.objective == "hand"
    )
    ignored = dict.fromkeys(("target", "rounds", "play_off_ties") if by_hand else ())
    if games and rules.to_dict() | ignored not in (game.to_dict() | ignored for game in games):
        return f"{entrant.name} was not trained on {rules}; its own game is {games[0]}."
    return None


def cautions(entrants: Iterable[Entrant], rules: Rules) -> list[str]:
    """What a reader of the result should know of these agents."""
    notes = (unfamiliar_game_note(entrant, rules) for entrant in entrants)
    return list(dict.fromkeys(filter(None, notes)))


@dataclass(frozen=True)
class GameChoice:
    """What the user said of the game. The rest comes from `rules`, or else from a checkpoint."""

    rules: Rules | str | None = None
    variant: str | None = None
    players: int | None = None
    options: Mapping[str, Any] | None = None

    def rules_for(self, entrants: Iterable[Entrant]) -> Rules:
        if self.rules is not None and self.variant is not None:
            raise InputError("give rules or variant, not both")
        own = next((game for entrant in entrants for game in trained_games(entrant)), Rules())
        return self.on_top_of(own if self.rules is None else as_rules(self.rules))

    def on_top_of(self, base: Rules) -> Rules:
        """A variant keeps nothing of `base` but the table size."""
        players, options = self.players, self.options or {}
        for name in options.keys() & {"variant", "players"}:
            raise InputError(f"{name} is no rule option: it is given by itself")
        if self.variant is not None:
            if players is None and base.players in PRESETS[Rules(self.variant).variant].table_sizes:
                players = base.players
            return Rules(self.variant, players, **options)
        kept = base.changes()
        if players not in (None, base.players):
            kept.pop("pass_cycle", None)  # Its offsets are for another table.
        if options.keys() & {"target", "rounds"}:
            kept = {name: value for name, value in kept.items() if name not in ("target", "rounds")}
        return Rules(
            base.variant, base.players if players is None else players, **{**kept, **options}
        )
