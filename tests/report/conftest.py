from pathlib import Path

import pytest

from ..evaluation.support import copy_run

FROZEN_RUN = Path(__file__).parents[1] / "runs/samples/run-v1"


@pytest.fixture
def twin(tmp_path):
    """Make a copy of the frozen run, of 96 hands, as if it had been trained otherwise."""

    def copy(name, *overrides, seed=0, **changes):
        return copy_run(FROZEN_RUN, tmp_path / name, *overrides, seed=seed, noise=0.3, **changes)

    return copy
