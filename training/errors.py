"""How a run can end early, and what the user is told of a missing package or an idle setting."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

# The light install leaves these out.
_FULL_INSTALL = ("torch", "tensorboard", "matplotlib")


class TrainingError(RuntimeError):
    """The run cannot go on: its loss is NaN, its disk is full or a worker has stopped."""


class Interrupted(KeyboardInterrupt):
    """The run saved itself and stopped, as a signal asked."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


class MissingPackageError(ModuleNotFoundError):
    """What was asked for needs a package that the light install leaves out."""


@contextmanager
def needing_packages() -> Iterator[None]:
    """Within this, the import of such a package fails with a line on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _FULL_INSTALL:
            raise
        raise MissingPackageError(
            f"this needs {package}, which is not installed: "
            "run `pip install .` in the project's folder",
            name=package,
        ) from None


def note(text: str) -> None:
    """Tell the user on standard error, unless their program has set up logging of its own."""
    logging.getLogger("training").warning("Note: %s", text)
