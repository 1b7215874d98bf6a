"""Hearts, Olsen and their variations as reinforcement-learning environments."""

from .agents.base import Agent, PolicyAgent
from .agents.names import load_agent
from .batch import Batch
from .cards import card_name, parse_card, parse_cards
from .core.observation import OBSERVATION_LAYOUT, OBSERVATION_SIZE
from .errors import AgentError, IllegalMoveError, InputError, RulesError
from .game import Game
from .history import HandRecord, Record
from .rules import Rules
from .view import SeatView, Views, encode

__version__ = "1.0.0"

__all__ = [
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
    "encode",
    "load_agent",
    "parse_card",
    "parse_cards",
]
