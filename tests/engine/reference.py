"""The rules a second time, slow and obvious. It imports nothing from the package.

Cards are names such as "QS". A match is handed each deal, so it needs no random numbers.
"""

from dataclasses import dataclass, field

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
REMOVED = {3: ["2D"], 4: [], 5: ["2D", "2S"], 6: ["2D", "3D", "3C", "4C"]}
CYCLES = {3: [1, 2, 0], 4: [1, 3, 2, 0], 5: [1, 4, 0], 6: [1, 5, 3, 0]}
LONGEST_MATCH = 1000


def suit(card):
    return card[1]


def rank(card):
    return RANKS.index(card[0])


class RefusedError(Exception):
    """These rules make no game."""


@dataclass
class Options:
    players: int = 4
    extras: str = "remove"
    pass_count: int = 3
    pass_cycle: list = field(default_factory=list)
    first_trick_safe: bool = True
    must_break_hearts: bool = True
    queen_breaks_hearts: bool = False
    lead_hearts_over_queen: bool = False
    opening_lead: str = "lowest_club"
    no_trick_bonus: int = 0
    moon: str = "add"
    moon_needs: str = "all"
    target: int | None = 100
    rounds: int | None = None
    play_off_ties: bool = False
    teams: bool = False
    worth: dict = field(default_factory=dict)
    deck: list = field(default_factory=DECK.copy)

    @property
    def hand_size(self):
        return len(self.deck) // self.players

    @property
    def penalty_cards(self):
        return {card for card in DECK if self.worth[card] > 0}

    def team(self, seat):
        """The seats that score together with this one."""
        opposite = (seat + self.players // 2) % self.players
        return frozenset({seat, opposite} if self.teams else {seat})

    def points_of(self, cards):
        return sum(self.worth[card] for card in cards)


def options(variant="hearts", players=None, card_points=None, deck=None, **changes):
    players = players or (3 if variant == "tiny" else 4)
    rules = Options(players=players, pass_cycle=CYCLES.get(players))
    rules.worth = {card: 1 if suit(card) == "H" else 0 for card in DECK}
    rules.worth["QS"] = 13
    sizes = [3, 4, 5, 6]
    if variant == "olsen":
        sizes = [3, 4, 5]
        rules.extras, rules.pass_count = "aside", 0
        rules.first_trick_safe = rules.must_break_hearts = False
        rules.target, rules.rounds = None, players
    elif variant == "spot":
        rules.worth.update({card: rank(card) + 2 for card in DECK if suit(card) == "H"})
        rules.worth["QS"] = 25
        rules.target = 500
    elif variant == "cutthroat":
        rules.first_trick_safe, rules.play_off_ties = False, True
    elif variant == "omnibus":
        rules.worth["JD"] = -10
    elif variant == "partnership":
        sizes, rules.teams = [4, 6], True
    elif variant in ("tiny", "mini"):
        sizes, ranks, queen = ([3], "QKA", 3) if variant == "tiny" else ([3, 4], "JQKA", 4)
        rules.deck, rules.worth["QS"] = [rank + suit for suit in "CHS" for rank in ranks], queen
        rules.pass_count, rules.opening_lead, rules.moon = 0, "any", "off"
        rules.first_trick_safe = rules.must_break_hearts = False
        rules.target, rules.rounds = None, players

    if "target" in changes or "rounds" in changes:
        rules.target = rules.rounds = None
    for name, value in changes.items():
        assert hasattr(rules, name)
        setattr(rules, name, value)
    if players not in sizes or (rules.teams and players not in (4, 6)):
        raise RefusedError("table size")
    if deck is not None:
        rules.deck = sorted(deck.split(), key=DECK.index)
    if rules.deck == DECK and rules.extras == "remove":
        rules.deck = [card for card in DECK if card not in REMOVED[players]]
    rules.worth.update({card: 0 for card in DECK if card not in rules.deck})
    rules.worth.update(card_points or {})

    left_over = len(rules.deck) - players * rules.hand_size
    if not rules.hand_size or (left_over and rules.extras == "remove"):
        raise RefusedError("a deck that cannot be dealt")
    if len([card for card in rules.deck if suit(card) == "C"]) <= left_over:
        raise RefusedError("a deal might have no club")
    if "QS" not in rules.deck and (rules.queen_breaks_hearts or rules.lead_hearts_over_queen):
        raise RefusedError("a rule about a missing queen")
    if not rules.penalty_cards:
        raise RefusedError("no penalty card")
    if any(rules.worth[card] != 0 for card in DECK if card not in rules.deck):
        raise RefusedError("points on a removed card")
    if rules.target is not None and rules.points_of(DECK) <= 0:
        raise RefusedError("a target out of reach")
    if rules.target is not None and rules.rounds is not None:
        raise RefusedError("target and rounds")
    if rules.pass_count > rules.hand_size:
        raise RefusedError("a pass larger than a hand")
    if any(offset not in range(players) for offset in rules.pass_cycle):
        raise RefusedError("an offset that is no seat")
    if rules.pass_count == 0:
        rules.pass_cycle = [0]
    return rules


class Hand:
    def __init__(self, rules, deal, pass_offset):
        cards = [card for held in deal for card in held]
        assert [len(held) for held in deal] == [rules.hand_size] * rules.players
        assert len(set(cards)) == len(cards) and set(cards) <= set(rules.deck)
        assert pass_offset in rules.pass_cycle
        self.rules, self.pass_offset = rules, pass_offset
        self.seats = range(rules.players)
        self.dealt = [set(held) for held in deal]
        self.held = [set(held) for held in deal]
        self.passed = [set() for _ in self.seats]
        self.received = [set() for _ in self.seats]
        self.taken = [[] for _ in self.seats]
        self.plays, self.trick = [], []
        self.lowest_club = min((card for card in cards if suit(card) == "C"), key=rank)
        self.passing = pass_offset != 0
        self.turn = 0 if self.passing else self.holder(self.lowest_club)

    def holder(self, card):
        return next(seat for seat in self.seats if card in self.held[seat])

    @property
    def over(self):
        return not self.passing and not any(self.held)

    @property
    def hearts_broken(self):
        return any(
            suit(card) == "H" or (card == "QS" and self.rules.queen_breaks_hearts)
            for _, card in self.plays
        )

    def refusals(self):
        """For each card that the seat to act holds but may not choose, the rule that forbids it."""
        rules, held, refused = self.rules, self.held[self.turn], {}

        def forbid(rule, cards):
            """A rule gives way when it would leave nothing to play."""
            allowed = held - set(refused)
            if allowed - set(cards):
                refused.update({card: rule for card in cards if card in allowed})

        if self.passing:
            return refused
        if self.trick:
            led = suit(self.trick[0][1])
            forbid("follow", [card for card in held if suit(card) != led])
        if not self.plays and rules.opening_lead == "lowest_club":
            forbid("opening", held - {self.lowest_club})
        if not self.plays and rules.opening_lead == "any_club":
            forbid("opening", [card for card in held if suit(card) != "C"])
        if not self.trick and rules.must_break_hearts and not self.hearts_broken:
            others = {card for card in held if suit(card) != "H"}
            if not (rules.lead_hearts_over_queen and others == {"QS"}):
                forbid("unbroken", held - others)
        if len(self.plays) < rules.players and rules.first_trick_safe:
            forbid("first trick", rules.penalty_cards)
        if not self.plays:
            refused.pop(self.lowest_club, None)
        return refused

    def legal(self):
        return self.held[self.turn] - set(self.refusals())

    def play(self, card):
        assert card in self.legal(), f"seat {self.turn} may not choose {card}"
        players = self.rules.players
        self.held[self.turn].remove(card)
        if self.passing:
            self.passed[self.turn].add(card)
            if len(self.passed[self.turn]) == self.rules.pass_count:
                self.turn += 1
            if self.turn == players:
                for giver in self.seats:
                    taker = (giver + self.pass_offset) % players
                    self.received[taker] = set(self.passed[giver])
                    self.held[taker] |= self.passed[giver]
                self.passing, self.turn = False, self.holder(self.lowest_club)
            return
        self.plays.append((self.turn, card))
        self.trick.append((self.turn, card))
        self.turn = (self.turn + 1) % players
        if len(self.trick) == players:
            led = suit(self.trick[0][1])
            following = [play for play in self.trick if suit(play[1]) == led]
            self.turn, _ = max(following, key=lambda play: rank(play[1]))
            self.taken[self.turn] += [card for _, card in self.trick]
            self.trick = []

    def pile(self, seat):
        return {card for member in self.rules.team(seat) for card in self.taken[member]}

    def points_so_far(self):
        return [self.rules.points_of(self.pile(seat)) for seat in self.seats]

    def moon_cards(self):
        if self.rules.moon_needs == "dealt":
            return self.rules.penalty_cards & set().union(*self.dealt)
        return self.rules.penalty_cards

    def shooters(self):
        needed = self.moon_cards()
        if self.rules.moon == "off" or not needed:
            return []
        return [seat for seat in self.seats if needed <= self.pile(seat)]

    def points(self):
        rules, shooters, points = self.rules, self.shooters(), []
        moon = rules.points_of(self.moon_cards())
        for seat in self.seats:
            pile = self.pile(seat)
            if not shooters:
                points.append(rules.points_of(pile) + (0 if pile else rules.no_trick_bonus))
                continue
            bonuses = rules.points_of(pile - rules.penalty_cards)
            if rules.moon == "add":
                points.append(bonuses + (0 if seat in shooters else moon))
            else:
                points.append(bonuses - (moon if seat in shooters else 0))
        return points


class Match:
    def __init__(self, rules, episode="match", scores=None, hand_number=0, cycle_position=0):
        self.rules, self.episode = rules, episode
        self.seats = range(rules.players)
        self.scores = list(scores or [0] * rules.players)
        self.hand_number, self.cycle_position = hand_number, cycle_position
        self.over = self.truncated = self.playing_off = False
        self.hand = None

    def deal(self, deal):
        cycle = self.rules.pass_cycle
        self.hand = Hand(self.rules, deal, cycle[self.cycle_position % len(cycle)])
        return self.hand

    def lowest(self):
        return [seat for seat in self.seats if self.scores[seat] == min(self.scores)]

    def score_hand(self):
        rules, played = self.rules, self.hand_number + 1
        self.scores = [sum(pair) for pair in zip(self.scores, self.hand.points(), strict=True)]
        if rules.target is not None:
            ended = self.playing_off or max(self.scores) >= rules.target
        else:
            ended = played >= rules.rounds
        tied = len({rules.team(seat) for seat in self.lowest()}) > 1
        self.playing_off = ended and tied and rules.play_off_ties
        if self.episode == "hand" or (ended and not self.playing_off):
            self.over = True
        elif played == LONGEST_MATCH:
            self.over = self.truncated = True
        else:
            self.hand_number += 1
            self.cycle_position += 1

    def rewards(self, kind):
        """What each seat is paid for the hand that was just scored."""
        rules, points, players = self.rules, self.hand.points(), self.rules.players
        if kind == "points":
            return [-taken for taken in points]
        if kind == "win":
            winners = self.lowest()
            shares = [1 / len(winners) if seat in winners else 0 for seat in self.seats]
            return [share - 1 / players if self.over else 0 for share in shares]
        rewards = []
        for seat in self.seats:
            others = [points[other] for other in self.seats if other not in rules.team(seat)]
            margin = sum(others) / len(others) - points[seat]
            rewards.append(margin / rules.points_of(rules.penalty_cards))
        return rewards
