"""Hearts, Olsen and their variations as reinforcement-learning environments."""

from . import hearts_v0, olsen_v0
from .agents.base import Agent, PolicyAgent
from .agents.names import load_agent
from .batch import Batch
from .cards import card_name, parse_card, parse_cards
from .collecting import collect, collect_pieces
from .encoding.columns_v1 import FEATURE_NAMES
from .encoding.observation import OBSERVATION_LAYOUT, OBSERVATION_SIZE
from .envs import register_environments as _register_environments
from .errors import AgentError, IllegalMoveError, InputError, RulesError
from .game import Game
from .history import HandRecord, Record
from .records import iter_records, load_records, replay, save_records
from .rules import Rules
from .view import SeatView
from .views import Views, encode

__version__ = "1.1.0"

__all__ = [
    "FEATURE_NAMES",
    "OBSERVATION_LAYOUT",
    "OBSERVATION_SIZE",
    "Agent",
    "AgentError",
    "Batch",
    "Game",
    "HandRecord",
    "IllegalMoveError",
    "InputError",
    "PolicyAgent",
    "Record",
    "Rules",
    "RulesError",
    "SeatView",
    "Views",
    "card_name",
    "collect",
    "collect_pieces",
    "encode",
    "hearts_v0",
    "iter_records",
    "load_agent",
    "load_records",
    "olsen_v0",
    "parse_card",
    "parse_cards",
    "replay",
    "save_records",
]

_register_environments()
