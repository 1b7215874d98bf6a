"""Every config key, with its default and its limits."""

import sys
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    field_validator,
    model_validator,
)

from hearts_env import Rules
from hearts_env.agents.names import names_code
from hearts_env.core.devices import DEVICE_NAME
from hearts_env.errors import InputError
from hearts_env.policy.checkpoint import Progress
from hearts_env.policy.sections import (
    CardWidth,
    Depth,
    GameConfig,
    Name,
    NetworkConfig,
    Reference,
    Section,
    Share,
    Weight,
    Whole,
    Width,
)

from .algorithm import ALGORITHMS, checked_name, section_of

CONFIG_VERSION = 2
MAX_WORKERS = 1024
_AUTO_HANDS, _AUTO_KEPT = 256, 10
# The keys, of the network and of the algorithm, that a new run can choose to suit its budget.
Sized = Literal[
    "kind",
    "width",
    "depth",
    "card_width",
    "guess_width",
    "hands_per_update",
    "minibatches",
    "learning_rate",
    "entropy",
    "final_entropy",
]


class WeightedGame(GameConfig):
    weight: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    strangers: bool = True


class Growth(Section):
    """The sizes to which a run enlarges the network of its `init`."""

    width: Width | None = None
    """The width to which the network of `init` grows."""
    depth: Depth | None = None
    """The same for its depth."""
    card_width: CardWidth | None = None
    """The same for its card width."""

    def applied_to(self, network: NetworkConfig) -> NetworkConfig:
        sizes = self.model_dump(exclude_none=True)
        if sizes and network.torch_class:
            raise InputError(
                f"grow is for the built-in networks, but init has {network.torch_class}"
            )
        for key, size in sizes.items():
            if size < (present := getattr(network, key)):
                raise InputError(f"grow.{key} is {size}, but init's network already has {present}")
        return network.model_copy(update=sizes)


class Budget(Section):
    hands: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    """The hands to train for. Giving one kind of budget clears the other."""
    seconds: Annotated[float, Field(gt=0, le=1e9)] | None = None
    """The wall time to train for, not counting compilation."""

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if (self.hands is None) == (self.seconds is None):
            raise ValueError("give either hands or seconds")
        return self

    def __str__(self) -> str:
        return f"{self.hands:,} hands" if self.hands else f"{self.seconds:,g} seconds"

    def spent(self, progress: Progress) -> float:
        """The share of it that a run has used."""
        if self.seconds is not None:
            return progress.seconds.get("total", 0.0) / self.seconds
        return progress.hands / (self.hands or 1)

    def doubled(self) -> str:
        """The override for twice this budget."""
        if self.seconds is not None:
            return f"budget.seconds={2 * self.seconds:g}"
        return f"budget.hands={2 * (self.hands or 0)}"


class NamedOpponent(Section):
    name: str
    weight: Weight = 1.0


class Opponents(Section):
    current: Weight = 1.0
    """The weight of the current policy among the opponents. Its seats learn too."""
    snapshots: Weight = 0.0
    """The weight of the policy's past selves."""
    agents: list[NamedOpponent] = Field(default=[], max_length=100)
    """Other opponents, each as a name or as `{name: heuristic, weight: 2}`."""
    snapshot_every: Annotated[Whole, Field(ge=1)] = 50
    """The updates between snapshots."""
    keep_snapshots: Annotated[Whole, Field(ge=1, le=100)] = 8
    """How many of the newest snapshots are kept."""

    @field_validator("agents", mode="before")
    @classmethod
    def _bare_names(cls, agents: Any) -> Any:
        if not isinstance(agents, list):
            return agents
        return [{"name": agent} if isinstance(agent, str) else agent for agent in agents]

    @model_validator(mode="after")
    def _someone_plays(self) -> Self:
        if not self.current + self.snapshots + sum(agent.weight for agent in self.agents):
            raise ValueError("every opponent has weight 0")
        return self


class Monitor(Section):
    against: str = "heuristic-v0"
    """The opponent over which the logged margin is measured."""
    deals: Annotated[Whole, Field(ge=0, le=1_000_000)] = 200
    """Deals that neither training nor evaluation uses. 0 turns off the closing evaluation too."""
    seats: Annotated[Whole, Field(ge=1)] | None = None
    """The agent's seats there, instead of half the table."""
    exact: bool = False
    """Also log the exact exploitability, which only a small game allows."""
    every_updates: Annotated[Whole, Field(ge=1)] = 100
    """Update 10 and the last are measured too, and in a short run 1, 2 and 5."""


class CheckpointConfig(Section):
    every_seconds: Annotated[float, Field(ge=0)] = 15.0
    """The time between saves, which is about the most that a kill can lose."""
    every_hands: Annotated[Whole, Field(ge=1)] | None = None
    """Keep a checkpoint at each multiple of this and at the end, and none by the clock."""
    keep: Annotated[Annotated[Whole, Field(ge=0, le=10_000)] | Literal["auto"], Name] = "auto"
    """The most to keep, spread over the run. `auto` is all of `every_hands`, or else 10."""

    @property
    def limit(self) -> int:
        """Checkpoints that were asked for by `every_hands` are all kept."""
        if self.keep != "auto":
            return self.keep
        return sys.maxsize if self.every_hands else _AUTO_KEPT


class Config(Section):
    version: Whole = CONFIG_VERSION
    """The version of the config format."""
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] = 0
    """It fixes the first weights, the deals and every other draw."""
    workers: Annotated[Annotated[Whole, Field(ge=1, le=MAX_WORKERS)] | Literal["auto"], Name] = (
        "auto"
    )
    """The processes on this machine. `auto` is one for each GPU, or else for each core, but at most
    16, one for each 64 hands of an update, and as many as the memory holds."""
    device: Annotated[str, Field(pattern=f"^auto$|{DEVICE_NAME}"), Name] = "cpu"
    """Where the whole run takes place: `cpu`, `cuda` or `cuda:N`. `auto` takes a GPU for a budget
    of a minute or of a million hands, unless you give a number of `workers`."""
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Name] = "auto"
    """`auto` takes bfloat16 where there are instructions for it. Stored weights are float32."""
    plays_with: Annotated[Literal["auto", "numpy", "torch"], Name] = "auto"
    """What runs the network in play. `auto` takes the faster. The two round differently."""
    game: GameConfig | None = None
    """`variant`, `players` and any rule option. By default, it is Hearts for 4."""
    games: Annotated[list[WeightedGame], Field(min_length=1, max_length=200)] | None = None
    """Games, each with a `weight` and perhaps `strangers: false`, or `all`. The first is monitored,
    and `eval` plays it. Keys of `game` hold in every one, but a later `game.variant` replaces the
    list."""
    objective: Annotated[Literal["hand", "match"], Name] = "hand"
    """Whether to play each hand for points, or for the match."""
    match_share: Share = 0.9
    """For the match, the share of the hands that start in mid-match."""
    match_points: Share = 0.0
    """The weight that a hand's points keep in mid-match, beside the chance to win."""
    match_after: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of the budget that is first spent playing only for points."""
    stranger_share: Share = 0.0
    """The share of the tables at which players of another kind take half the sides or more."""
    stranger_after: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of the budget that is first spent without them."""
    init: str | None = None
    """A checkpoint, a run folder or `pretrained` to start from."""
    grow: Growth = Growth()
    shaping: Reference | None = None
    """The `module:name` or `file.py:name` of an extra reward."""
    budget: Budget = Budget(seconds=120)
    from_budget: list[Annotated[Sized, Name]] = Field(default=[], max_length=100)
    """The keys that a new run chooses to suit its budget."""
    network: NetworkConfig = NetworkConfig()
    algorithm: Annotated[str, AfterValidator(checked_name)] = "ppo"
    """A built-in one, or `file.py:Class`. `hearts reference ppo` lists the keys of its section."""
    # Its section, under another name. Only the algorithm's own file can check it, as loading does.
    settings: dict[str, Any] = Field(default={})
    opponents: Opponents = Opponents()
    monitor: Monitor = Monitor()
    checkpoint: CheckpointConfig = CheckpointConfig()

    @model_validator(mode="after")
    def _one_kind_of_game(self) -> Self:
        if self.game is not None and self.games is not None:
            raise ValueError("give game.variant or games, not both")
        if self.game is None and self.games is None:
            vars(self)["game"] = GameConfig()  # Set so, it does not count as given.
        return self

    @model_validator(mode="after")
    def _something_to_grow(self) -> Self:
        if self.grow != Growth() and self.init is None:
            raise ValueError("grow enlarges the network of init, so give init too")
        return self

    def network_from(self, init: NetworkConfig) -> NetworkConfig:
        """The network that this run trains, if it starts from one like `init`."""
        return self.grow.applied_to(self.network.grown_from(init))

    @property
    def rules(self) -> tuple[Rules, ...]:
        """The games trained on."""
        return (self.game.rules,) if self.game else tuple(game.rules for game in self.games or ())

    @property
    def game_weights(self) -> list[float]:
        return [game.weight for game in self.games] if self.games else [1.0]

    @property
    def section(self) -> str:
        return section_of(self.algorithm)

    def section_with(self, key: str) -> str:
        """The section of a key of `from_budget`."""
        return "network" if key in NetworkConfig.model_fields else self.section

    def update_size(self, workers: int) -> int:
        """The hands of one update, over all of this many workers."""
        if self.settings["hands_per_update"] != "auto":
            return self.settings["hands_per_update"]
        # Larger updates would use up a budget of hands in fewer steps, and learn less from it.
        return self.settings["hands_per_worker"] * workers if self.budget.seconds else _AUTO_HANDS

    @property
    def own_code(self) -> dict[str, str]:
        """The user's functions, classes and commands that a run would use, by their keys."""
        named = {
            "algorithm": None if self.algorithm in ALGORITHMS else self.algorithm,
            "network.class": self.network.class_,
            "shaping": self.shaping,
        }
        agents = {f"opponents.agents.{n}.name": a.name for n, a in enumerate(self.opponents.agents)}
        agents["monitor.against"] = self.monitor.against
        named |= {key: name for key, name in agents.items() if names_code(name)}
        return {key: name for key, name in named.items() if name}

    def allowing(self, allow: Collection[str] = ()) -> tuple[str, ...]:
        """`allow`, and the network's module: whoever trains on a config trusts its class."""
        own = [self.network.module] if self.network.module else []
        return (*([allow] if isinstance(allow, str) else allow), *own)

    def to_dict(self) -> dict[str, Any]:
        values = self.model_dump(by_alias=True)
        del values["games" if self.games is None else "game"]
        values["budget"] = self.budget.model_dump(exclude_none=True)
        return {self.section if key == "settings" else key: each for key, each in values.items()}

    def as_given(self) -> dict[str, Any]:
        """As `to_dict`, but without what was left for an `init` to fill in."""
        values = self.to_dict()
        values["network"] = self.network.model_dump(by_alias=True, exclude_unset=True)
        if self.game:
            values["game"] = dict(self.game.model_extra or {})
        if "objective" not in self.model_fields_set:
            del values["objective"]
        return values
