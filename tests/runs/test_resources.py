"""The memory and cores that a run may use, and refusing one that cannot fit."""

import re

import pytest

from hearts_env import InputError
from training import train
from training.config import load_config
from training.runs import resources


def test_an_update_that_cannot_fit_is_refused_with_a_size_that_can(monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "usable_memory", lambda: 2e9)
    with pytest.raises(InputError, match=r"needs about 3\.\d GB .* 2\.0 GB here") as refusal:
        train("quick", ["ppo.hands_per_update=100000", "workers=1"], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    advice = re.search(r"Lower it to (\d+)", str(refusal.value))[1]
    config = load_config("quick", [f"ppo.hands_per_update={advice}"])
    resources.require_room(config, 1)
    with pytest.raises(InputError, match="Lower it"):
        resources.require_room(config, 3)
    with pytest.raises(InputError, match=r"5 workers need .* workers=auto"):
        resources.require_room(config, 5)


V1_CPU = {"cpu.cfs_quota_us": "300000", "cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"cpu.max": "300000 100000", "memory.max": "5000"}),
        (
            "0::/slurm/job/step",
            {
                "slurm/cpu.max": "900000 100000",
                "slurm/job/cpu.max": "250000 100000",
                "slurm/job/memory.max": "5000",
                "slurm/job/step/cpu.max": "max 100000",
                "slurm/job/step/memory.max": "max",
                "other/memory.max": "1",
            },
        ),
        (  # A container sees its own group at the top, whatever its path is.
            "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/",
            {f"cpu,cpuacct/{name}": text for name, text in V1_CPU.items()}
            | {"memory/memory.limit_in_bytes": "5000"},
        ),
        (
            "4:memory:/job\n2:cpu:/job",
            {f"cpu/job/{name}": text for name, text in V1_CPU.items()}
            | {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}
            | {"memory/job/memory.limit_in_bytes": "5000"},
        ),
    ],
)
def test_the_tightest_limit_of_a_cgroup_holds(monkeypatch, tmp_path, membership, files):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources.loky, "cpu_count", lambda: 64)
    assert (resources.usable_cores(), resources.usable_memory()) == (3, 5000)
