"""What the engine's tests share: the games to try, rigged deals, and a bridge to the reference."""

import random
from dataclasses import dataclass

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from hearts_env import Game, Rules

from . import reference
from .reference import DECK, rank, suit

NUMBER = {name: card for card, name in enumerate(DECK)}

PRESET_GAMES = [
    {"variant": variant, "players": players}
    for variant, sizes in {
        "hearts": (3, 4, 5, 6),
        "olsen": (3, 4, 5),
        "spot": (3, 4, 5, 6),
        "cutthroat": (3, 4, 5, 6),
        "omnibus": (3, 4, 5, 6),
        "partnership": (4, 6),
    }.items()
    for players in sizes
]
ODD_GAMES = [
    {"players": 5, "extras": "aside"},
    {"players": 6, "extras": "aside", "opening_lead": "any", "pass_count": 8},
    {"players": 3, "extras": "aside", "opening_lead": "any_club", "pass_count": 1},
    {"variant": "olsen", "players": 5, "opening_lead": "any", "moon_needs": "dealt"},
    {"lead_hearts_over_queen": True, "queen_breaks_hearts": True, "pass_cycle": [2, 2, 0]},
    {"opening_lead": "any_club", "card_points": {"2C": 3, "9C": 1, "KC": 5, "2H": 0, "AH": -4}},
    {"players": 6, "opening_lead": "any", "card_points": {"2C": 1, "AD": 2, "3H": 0, "QS": 0}},
]
EVERY_GAME = PRESET_GAMES + ODD_GAMES  # Of the full deck. Pinned values depend on this list.
SMALL_PRESETS = [
    {"variant": "tiny", "players": 3},
    {"variant": "mini", "players": 3},
    {"variant": "mini", "players": 4},
]
SMALL_GAMES = [
    *SMALL_PRESETS,
    {"deck": "2C 9C AC 5D TD KD 2H 8H AH 3S QS KS", "pass_count": 1},
    {"deck": "4C 7C JC AC 3D 3H 6H 9H QH KH", "players": 3, "extras": "aside"},
    {"deck": "5C 6C 2H 3H JD QS", "variant": "partnership", "players": 6, "pass_count": 1},
]


def label(options):
    return "-".join(str(value) for value in options.values() if not isinstance(value, dict))


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def random_deck(rng, size):
    """Rich in clubs and penalty cards, on which the rules turn."""
    cards = sorted(DECK, key=lambda card: rng.random() / {"C": 2, "H": 2}.get(suit(card), 1))
    if rng.random() < 0.8:
        cards.sort(key=lambda card: card != "QS")
    return cards[:size]


@st.composite
def rule_options(draw, most_cards=None):
    """Keywords for `Rules`, with a deck if `most_cards` is given. Some are meant to be refused."""
    options = dict(draw(st.sampled_from(PRESET_GAMES + (SMALL_PRESETS if most_cards else []))))
    players, worth, deck = options["players"], st.integers(-12, 12), DECK
    if most_cards:
        rng = rng_for(draw(st.integers(0, 2**32)))
        size = rng.randint(players, most_cards)
        deck = random_deck(rng, size - size % players * rng.randrange(2))
        options |= {"deck": " ".join(deck), "pass_count": rng.randrange(2)}
        options |= {"extras": "aside"} if len(deck) % players else {}
    whole_suit = st.builds(
        lambda letter, points: {card: points for card in deck if suit(card) == letter},
        st.sampled_from("CDHS"),
        st.integers(-1, 2),
    )
    flags = [
        "first_trick_safe",
        "must_break_hearts",
        "queen_breaks_hearts",
        "lead_hearts_over_queen",
        "play_off_ties",
        "teams",
    ]
    choices = {flag: st.booleans() for flag in flags} | {
        "extras": st.sampled_from(["remove", "aside"]),
        "pass_count": st.integers(0, len(deck) // players),
        "pass_cycle": st.lists(st.integers(0, players - 1), min_size=1, max_size=5),
        "opening_lead": st.sampled_from(["lowest_club", "any_club", "any"]),
        "card_points": st.dictionaries(st.sampled_from(deck), worth, max_size=6) | whole_suit,
        "no_trick_bonus": worth,
        "moon": st.sampled_from(["add", "subtract", "off"]),
        "moon_needs": st.sampled_from(["all", "dealt"]),
    }
    length = st.one_of(
        st.fixed_dictionaries({"target": st.integers(1, 40)}),
        st.fixed_dictionaries({"rounds": st.integers(1, 3)}),
        st.just({}),
    )
    return options | draw(st.fixed_dictionaries({}, optional=choices)) | draw(length)


def names(cards):
    return [DECK[card] for card in cards]


def numbers(cards):
    return tuple(sorted(NUMBER[card] for card in cards))


def as_text(deal):
    return [" ".join(sorted(held)) for held in deal]


def make_deal(rules, rng, shape="shuffled"):
    """A deal for the reference's `rules`: shuffled, or seat 0 is "strong" or has "penalties"."""
    cards, size = list(rules.deck), rules.hand_size
    rng.shuffle(cards)
    cards = cards[: size * rules.players]
    if shape == "strong":
        cards.sort(key=rank, reverse=True)
        cards[size:] = rng.sample(cards[size:], len(cards) - size)
    elif shape == "penalties":
        winners = ["AC", "AD", "AS"][: rng.randrange(4)]
        queen = ["QS"][: rng.randrange(2)]
        cards.sort(key=lambda card: (card not in winners + queen, suit(card) != "H"))
    return [cards[seat * size : (seat + 1) * size] for seat in range(rules.players)]


def play(game, cards):
    """Make the moves written in `cards`, and return the game."""
    for card in cards.split() if isinstance(cards, str) else cards:
        game.play(NUMBER[card])
    return game


def play_randomly(game, rng, moves=None):
    """Make that many moves, or go on to the end."""
    while not game.over and moves != 0:
        game.play(rng.choice(game.legal))
        moves = moves and moves - 1
    return game


@dataclass
class Position:
    """A point in a game's first hand."""

    options: dict
    deal: list
    pass_offset: int
    moves: list

    @classmethod
    def at_random(cls, options, rng, plays_left=None, shape="shuffled"):
        rules = reference.options(**options)
        position = cls(options, make_deal(rules, rng, shape), rng.choice(rules.pass_cycle), [])
        hand = position.in_reference()
        passes = rules.pass_count if hand.passing else 0
        total = rules.players * (rules.hand_size + passes)
        for _ in range(rng.randrange(total) if plays_left is None else total - plays_left):
            position.moves.append(rng.choice(sorted(hand.legal())))
            hand.play(position.moves[-1])
        return position

    @classmethod
    def of(cls, options, hand_record):
        deal = [names(held) for held in hand_record.deal]
        return cls(options, deal, hand_record.pass_offset, names(hand_record.moves))

    def in_reference(self):
        hand = reference.Hand(reference.options(**self.options), self.deal, self.pass_offset)
        for card in self.moves:
            hand.play(card)
        return hand

    def in_engine(self, seed=0, episode="hand", **start):
        game = Game(Rules(**self.options), seed, episode=episode, **self.start(), **start)
        return play(game, self.moves)

    def start(self):
        return {"deal": as_text(self.deal), "pass_offset": self.pass_offset}


def rigged(rules, *held, **start):
    """A hand in which the first seats hold at least these cards. The rest are dealt in turn."""
    deal = [text.split() for text in held] + [[] for _ in range(rules.players - len(held))]
    unused = {*names(rules.removed), *start.pop("aside", "").split()}
    rest = [c for c in DECK if c not in unused and not any(c in cards for cards in deal)]
    while short := [cards for cards in deal if len(cards) < rules.hand_size]:
        for cards in short:
            cards.append(rest.pop(0))
    return Game(rules, 0, **{"episode": "hand", "pass_offset": 0, "deal": as_text(deal)} | start)


def assert_view_matches(view, hand):
    """`view` shows exactly what its seat knows of the reference's `hand`."""
    seat = view.seat
    assert view.turn == (None if hand.over else hand.turn)
    assert view.legal == (numbers(hand.legal()) if seat == hand.turn else ())
    assert view.hand == numbers(hand.held[seat])
    assert view.dealt == numbers(hand.dealt[seat])
    assert view.passed == numbers(hand.passed[seat])
    assert view.received == numbers(hand.received[seat])
    assert view.plays == tuple((player, NUMBER[card]) for player, card in hand.plays)
    assert view.trick == tuple((player, NUMBER[card]) for player, card in hand.trick)
    assert list(view.hand_points) == hand.points_so_far()
    assert (view.passing, view.pass_offset) == (hand.passing, hand.pass_offset)
    assert view.hearts_broken == hand.hearts_broken


def rng_for(*key):
    return random.Random(repr(key))
