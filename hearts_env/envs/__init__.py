"""Thin adapters to PettingZoo and Gymnasium, and their entries in both registries."""

import gymnasium
import pettingzoo


def register_environments() -> None:
    for variant in ("hearts", "olsen"):
        gymnasium.register(
            f"{variant.title()}-v0",
            entry_point=f"{__name__}.single:HeartsEnv",
            vector_entry_point=f"{__name__}.vector:HeartsVectorEnv",
            kwargs={"variant": variant},
            # These wrappers would hide action_masks(); the environment checks its own calls.
            order_enforce=False,
            disable_env_checker=True,
        )
        if hasattr(pettingzoo, "register"):  # From PettingZoo 1.27.
            name, module = f"hearts_env/{variant}-v0", f"hearts_env.{variant}_v0"
            pettingzoo.register("aec", name, f"{module}:env")
            pettingzoo.register("parallel", name, f"{module}:parallel_env")
