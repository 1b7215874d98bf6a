"""How a run can end early. Either way its last checkpoint is whole, and it can be resumed."""


class TrainingError(RuntimeError):
    """The run cannot go on: its loss is NaN, its disk is full or a worker has stopped."""


class Interrupted(KeyboardInterrupt):
    """The run saved itself and stopped, as a signal asked."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number
