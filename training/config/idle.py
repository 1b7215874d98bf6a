"""Keys that have no effect in a run, and the keys that make it so."""

from collections.abc import Iterator
from typing import NamedTuple

from .algorithm import Settings
from .schema import Config

_SIZES = "network.width network.depth network.card_width network.gated network.guess_width"


class Idleness(NamedTuple):
    keys: str  # Dotted, with spaces between them.
    causes: str
    reason: str


def idleness(config: Config) -> Iterator[Idleness]:
    network, own = config.network, config.section
    if config.objective == "hand":
        keys = "match_share match_points match_after"
        yield Idleness(keys, "objective", "without objective=match")
    if not config.opponents.snapshots:
        keys = "opponents.snapshot_every opponents.keep_snapshots"
        yield Idleness(keys, "opponents.snapshots", "while opponents.snapshots is 0")
    if not config.monitor.deals:
        keys = "monitor.against monitor.seats" + " monitor.every_updates" * (
            not config.monitor.exact
        )
        yield Idleness(keys, "monitor.deals", "while monitor.deals is 0")
    if not config.checkpoint.keep:
        yield Idleness("checkpoint.every_hands", "checkpoint.keep", "while checkpoint.keep is 0")
    if config.settings["hands_per_update"] != "auto" or config.budget.hands:
        reason = f"unless {own}.hands_per_update is auto and the budget is in seconds"
        yield Idleness(f"{own}.hands_per_worker", f"{own}.hands_per_update budget.hands", reason)
    if config.settings["trains"] == "guess":
        keys = " ".join(f"{own}.{key}" for key in config.settings.keys() - Settings.model_fields)
        yield Idleness(keys, f"{own}.trains", "while only the guess is trained")
    if config.settings["trains"] != "all":
        yield Idleness(f"{own}.guess_share", f"{own}.trains", f"unless {own}.trains is all")
    if network.torch_class:
        keys = _SIZES + " network.kind" * bool(network.class_)
        reason = f"on {network.torch_class}, which gets only network.args"
        yield Idleness(keys, "network.class network.kind", reason)
    elif config.init is None:  # Otherwise the network is that of `init`, and checked against it.
        yield Idleness("network.args network.inputs", "network.class", "unless you give class too")
        if not hasattr(network.definition, "guess_loss") and "kind" not in config.from_budget:
            keys = f"network.guess_width {own}.guess_share"
            yield Idleness(keys, "network.kind", "without kind: play-reader")
