"""The benchmark: its protocol is frozen, and its combined intervals are right."""

import hashlib
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from hearts_env import InputError, PolicyAgent
from training import benchmark, evaluate
from training.evaluation.benchmarking import SIZES, SUITE
from training.evaluation.intervals import estimate_sum

SAMPLE = Path(__file__).with_name("samples") / "benchmark-v1.json"
LOWEST = "class Lowest:\n    def act(self, view):\n        return view.legal[0]\n"


@pytest.fixture(scope="module")
def first_card():
    return benchmark(PolicyAgent(lambda _, masks: masks.argmax(axis=1), batched=True), size="small")


def test_the_command_in_a_released_result_gives_that_result(hearts):
    def read(text):
        values = json.loads(text, parse_float=lambda number: round(float(number), 8))
        return values | {"package_version": None}

    frozen = read(SAMPLE.read_text(encoding="utf-8"))
    done = hearts(*shlex.split(frozen["command"])[1:], "--json", "--workers", 1)
    assert read(done.out) == frozen
    assert "Played 500 of 500 hands." in done.err


def test_the_page_has_the_full_size():
    page = (Path(__file__).parents[2] / "docs/benchmark.md").read_text(encoding="utf-8")
    for name, group, seed, deals in SUITE:
        assert f"| {group.title()} | `{name}` | {seed} | {min(deals, SIZES['full']):,} |" in page


def test_each_margin_is_an_evaluation_in_one_seat(first_card):
    agent = PolicyAgent(lambda _, masks: masks.argmax(axis=1), batched=True)
    longer = evaluate(agent, "shooter-v0", seats=1, seed=7_100_004, deals=40)
    assert first_card.against["shooter-v0"].margins == pytest.approx(longer.margins[:25])


def test_the_score_weighs_both_groups_alike(first_card):
    margins = [each.margins for each in first_card.against.values()]
    means, weights = np.mean(margins, axis=1), np.array([3, 3, 2, 2, 2]) / 12
    assert first_card.strong.mean == pytest.approx(means[:2].mean())
    assert first_card.strangers.mean == pytest.approx(means[2:].mean())
    assert first_card.score == pytest.approx(means @ weights)
    welch = stats.ttest_ind(margins[0] / 2, -margins[1] / 2, equal_var=False)
    assert (first_card.strong.low, first_card.strong.high) == pytest.approx(
        welch.confidence_interval()
    )
    error = np.sqrt(np.var(margins, axis=1, ddof=1) @ weights**2 / 25)
    assert 1.96 * error < first_card.high - first_card.score < 2.07 * error
    assert first_card.command is None


def test_the_interval_of_a_sum_covers_its_true_value():
    random = np.random.default_rng(0)
    found = [
        estimate_sum([random.normal(1, 5, 8), random.normal(2, 1, 100), np.zeros(25)])
        for _ in range(2000)
    ]
    assert np.mean([each.low < 3 < each.high for each in found]) == pytest.approx(0.95, abs=0.012)


def test_a_file_with_a_memory_scores_the_same_in_workers_and_is_named(hearts, first_card):
    Path("my agent.py").write_text(LOWEST, encoding="utf-8")
    done = hearts("benchmark", "my agent.py", "--size", "Small", "--workers", 2, "--json")
    found = json.loads(done.out)
    assert (found["score"], found["high"]) == (first_card.score, first_card.high)
    assert found["agent"]["sha256"] == hashlib.sha256(Path("my agent.py").read_bytes()).hexdigest()
    assert found["command"] == "hearts benchmark 'my agent.py' --size small"


def test_the_table_names_the_version_and_every_opponent(hearts):
    table = hearts("benchmark", "pretrained", "--size", "small", "--workers", 1).out
    assert table.startswith("pretrained-v3 on hearts-benchmark-v1, small size")
    assert all(opponent.name in table for opponent in SUITE) and "Score: +" in table


@pytest.mark.parametrize("keywords", [{"size": "huge"}, {"workers": 0}])
def test_a_bad_request_is_refused(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        benchmark("random", **keywords)


def test_the_shooter_often_takes_the_moon_and_beats_the_heuristic():
    found = evaluate("shooter", "heuristic", seats=1, deals=300)
    assert found.style.moons_shot > 0.06 and found.low > 0
    assert evaluate("shooter", "heuristic", variant="mini", deals=20).high == 0  # It has no moon.
