"""What the released docs show must go on working. Other names may change freely."""

import inspect

import pytest
import typer

import hearts_env
import training
from training.cli import build_app

NAMES = {
    hearts_env: """FEATURE_NAMES OBSERVATION_LAYOUT OBSERVATION_SIZE Agent AgentError Batch Game
        HandRecord IllegalMoveError InputError PolicyAgent Record Rules RulesError SeatView Views
        card_name collect collect_pieces encode hearts_v0 iter_records load_agent load_records
        olsen_v0 parse_card parse_cards replay save_records""",
    training: """CardScorer Evaluation Exploitation FinishedHands Interrupted PlayReader Price
        Ranking TrainingError evaluate exploit load_agent prices prices_batch rank resume train
        write_report""",
}
GAME = "variant players rule"
OPTIONS = {
    "train": "out resume auto-resume allow",
    "sweep": "out cores against deals allow",
    "eval": f"against deals matches seats seed json timing save workers allow {GAME}",
    "rank": f"against checkpoints json csv keep-going move-seconds start-seconds workers {GAME}",
    "exploit": f"config lookahead deals seed json out workers allow {GAME}",
    "report": "out against deals workers allow",
    "play": f"terminal port no-browser seed allow {GAME}",
    "replay": "game agent deals priced-hands out force seed allow port no-browser",
    "advise": f"hand pass passed received plays scores hands-played deals seed json {GAME}",
    "bot": "allow",
}
JUDGING = "rules variant players options deals seed allow workers progress"
KEYWORDS = {
    "train": "out allow auto_resume progress",
    "resume": "allow progress",
    "evaluate": f"against matches seats save {JUDGING}",
    "rank": f"against checkpoints keep_going move_seconds start_seconds seats {JUDGING}",
    "exploit": f"config lookahead out {JUDGING}",
    "write_report": "against deals seed allow workers progress",
}


@pytest.mark.parametrize("package", NAMES)
def test_the_documented_names_are_exported(package):
    assert set(NAMES[package].split()) <= set(package.__all__)
    assert all(getattr(package, name) is not None for name in package.__all__)


@pytest.mark.parametrize("name", OPTIONS)
def test_the_documented_options_are_taken(name):
    command = typer.main.get_command(build_app()).commands[name]
    taken = {flag for option in command.params for flag in option.opts}
    assert {f"--{flag}" for flag in OPTIONS[name].split()} <= taken


@pytest.mark.parametrize("name", KEYWORDS)
def test_the_documented_keywords_are_taken(name):
    inspect.signature(getattr(training, name)).bind_partial(**dict.fromkeys(KEYWORDS[name].split()))
