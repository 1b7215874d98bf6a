"""Finding the cards that a language model has chosen, among all that its reply mentions."""

import re
from dataclasses import dataclass
from enum import IntEnum

from ..cards import RANKS, SUIT_NAMES, card_names
from ..errors import IllegalMoveError
from .explain import why_illegal
from .prompt import cards_wanted, legal_line, text_of
from .rulebook import counted
from .snapshot import Snapshot

_READ = 10_000  # The characters that are read, from the end of a reply.
_NEAR = 80  # The characters before a card that may say what is meant by it.

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
_RANKS = {"10": 8, "deuce": 0} | {
    name: rank for names in (RANKS.lower(), _RANK_WORDS.split()) for rank, name in enumerate(names)
}
_SUITS = {name: suit for names in ("cdhs", "♣♦♥♠", SUIT_NAMES) for suit, name in enumerate(names)}
_PLAIN = str.maketrans("♧♢♡❤♤’_", "♣♦♥♥♠' ", "\ufe0e\ufe0f")
_SHORT, _SUIT = "10|[2-9tjqka]", "club|diamond|heart|spade"
_LONG = f"{_RANK_WORDS.replace(' ', '|')}|deuce|10|[2-9tjqk]|(?-i:A)"
_CARD = re.compile(
    rf"""(?<!\w)(?<!\w')(?:
        ({_SHORT})([cdhs])(?!'?\w)
      | ({_LONG}|a(?!\ ))(?:\ of)?\ ?([♣♦♥♠])(?!(?<=\ .)(?:{_SHORT})\b)
      | ({_LONG})(?:[ -]of[ -]|\ ?\\|\W+suit\W+)({_SUIT}|[cdhs])(?:s|suit)?\b
      | ([♣♦♥♠])\ ?({_SHORT})\b
      | ({_SUIT})s?\ (jack|queen|king|ace)\b
    )""",
    re.I | re.X | re.A,
)
_THINKING = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.I)

_MARKS = r"[\s*`\"'“”$\[\](){}:=>#]|\\text\w*"  # Markdown, JSON and LaTeX around a card.
_BETWEEN = re.compile(rf"(?:(?!\n\s*\n)(?:{_MARKS}|[,+&/•-]|\b(?:and|or|the|\d[.)]))){{,20}}", re.I)
_FILLER = rf"(?:{_MARKS}|[•-]|\b(?:the|my|a|is|are|be|with|cards?|these|following|1[.)]))*$"
_VERBS = r"(?:play|pass|lead|discard|dump|throw|choos|pick|select|go)(?:e|ing)?"
_LABEL = re.compile(
    r"(?:<(?:answer|cards?|move|action)>|\\boxed|\banswer\b|(?:^|[\n\"'{*]|\b(?:my|final|best|"
    r"chosen) )(?:cards?(?: to \w+)?|action|move|play|pass|choice|decision)[\"'*]*\s*[:=])"
    + _FILLER,
    re.I,
)
_SAID = re.compile(
    r"(?:(?:^|[\n.!:;,]\s*|\b(?:I|I'll|I'm|I'd|we|me|let's|so|to)\s+"
    rf"(?:(?:will|would|shall|should|must|am|just|now|therefore)\s+)*){_VERBS}"
    rf"|\b(?:choice|move|play|option|card|best)\s+(?:is|would be)){_FILLER}",
    re.I,
)
_PRAISED = re.compile(
    r"[*`]* (?:is|are|it is) (?:the |my )?(?:best|better|safest|choice|answer|\.)", re.I
)
_CONCLUDED = re.compile(rf"\b(?:so|therefore|thus|actually|instead|no(?=[,:])),?{_FILLER}", re.I)
_REJECTED = re.compile(
    r"(?:n't|\b(?:not|cannot|never|avoid\w*|keep\w*|sav(?:e|ing)|hold\w*|than|over|under|if|could|"
    r"might|beats?|instead of|legal cards|hand|options))"
    rf"(?:\s+(?:I|we|want|to|{_VERBS})\b)*{_FILLER}",
    re.I,
)


class _Cue(IntEnum):
    """How plainly a reply gives some cards as its answer."""

    REJECTED = 0  # "not QS"
    MENTIONED = 1
    AT_AN_EDGE = 2  # "QS, because ...", or "... so QS."
    STRESSED = 3  # "**QS**"
    SAID = 4  # "I play QS"
    ALONE = 5  # As a line or a sentence of its own.
    LABELLED = 6  # "Answer: QS", or '{"card": "QS"}'


@dataclass
class _Run:
    """Cards that are listed together."""

    start: int
    end: int
    cards: list[int]


def cards_in(reply: str, view: Snapshot) -> tuple[int, ...]:
    """The legal card that a reply chooses or, in a pass, up to as many as are still wanted.

    Otherwise an `IllegalMoveError` gives a reason that can be sent back to the model.
    """
    if text_of(view) in reply:  # Some libraries return the prompt too.
        reply = reply.rpartition(legal_line(view))[2]
    wanted, cards = cards_wanted(view), _answer(_without_thinking(reply), view)
    if view.passing:  # The model may repeat its whole pass.
        cards = [card for card in cards if card not in view.passed] or cards
    if len(cards) > wanted:
        raise IllegalMoveError(
            f"the reply names {card_names(cards)}, but must choose {counted(wanted, 'card')}"
        )
    for card in cards:
        if card not in view.legal:
            raise IllegalMoveError(why_illegal(view, card))
    return tuple(cards)


def _without_thinking(reply: str) -> str:
    """A server may leave out the opening tag, and a limit on tokens the closing one."""
    *earlier, last = _THINKING.split(reply)
    if earlier and not earlier[-1]:
        last = earlier[-2] if len(earlier) == 2 or earlier[-3] else ""
    return last[-_READ:].translate(_PLAIN).strip()


def _answer(text: str, view: Snapshot) -> list[int]:
    """The last of the runs with the plainest cue. We ask again rather than guess."""
    played = {card for _, card in view.plays}
    runs = [(_cue(text, run), run.cards) for run in _runs(text)]
    if not runs:
        raise IllegalMoveError("the reply names no card")
    # A card on the table is more likely to be talked about than to be chosen.
    runs = [run for run in runs if run[0] >= _Cue.ALONE or not played >= {*run[1]}] or runs
    best = max(cue for cue, _ in runs)
    answers = [cards for cue, cards in runs if cue == best]
    together = list(dict.fromkeys(card for cards in answers for card in cards))
    if best == _Cue.REJECTED or (best == _Cue.MENTIONED and len(together) > cards_wanted(view)):
        raise IllegalMoveError("the reply does not say which card it chooses")
    return together if len(together) <= cards_wanted(view) else list(dict.fromkeys(answers[-1]))


def _runs(text: str) -> list[_Run]:
    runs: list[_Run] = []
    for found in _CARD.finditer(text):
        words = [word.casefold() for word in found.groups() if word]
        rank, suit = words if words[0] in _RANKS else reversed(words)
        card = _SUITS[suit] * 13 + _RANKS[rank]
        if _is_a_word(text, found):
            continue
        if runs and _are_listed(text, runs[-1], found.start()):
            runs[-1].end = found.end()
            runs[-1].cards.append(card)
        else:
            runs.append(_Run(found.start(), found.end(), [card]))
    return runs


def _are_listed(text: str, run: _Run, start: int) -> bool:
    """A list goes on over lines only if it has one card a line."""
    gap = text[run.end : start]
    if not _BETWEEN.fullmatch(gap):
        return False
    if "\n" not in gap:
        return True
    rest, cards = _CARD.subn("", text[: run.end].rpartition("\n")[2])
    return cards == 1 and not re.search("[a-z]", rest, re.I)


def _is_a_word(text: str, found: re.Match[str]) -> bool:
    """The aces "as", "ah" and "ad" are English when prose follows them."""
    if found[0].isupper() or found[0].lower() not in ("as", "ah", "ad"):
        return False
    following = re.match(r"[ ,*]+(?!and\b|because\b)(\w)", text[found.end() :])
    return bool(following and not _CARD.match(text, found.end() + following.start(1)))


def _cue(text: str, run: _Run) -> _Cue:
    before, after = text[max(run.start - _NEAR, 0) : run.start], text[run.end : run.end + _NEAR]
    opens = re.search(r"(?:^|\n|[.!?] )[^\w\n]*(?:\d[.)]\W*)?(?:the )?$", before, re.I)
    if _LABEL.search(before):
        return _Cue.LABELLED
    if _REJECTED.search(before) or re.match(r"\W{,3}\?", after):
        return _Cue.REJECTED
    if opens and re.match(r"[^\w\n]*(?:\n|$)|[*`]*[.!]", after):
        return _Cue.ALONE
    closes = not re.search(r"\w", after)
    if _PRAISED.match(after) or (closes and _CONCLUDED.search(before)):
        return _Cue.SAID
    if _SAID.search(before) and not re.match(r"[*`]* (?:would|could|might)\b", after):
        return _Cue.SAID
    if re.search(r"(?:\*\*|`)(?:the )?$", before, re.I):
        return _Cue.STRESSED
    if closes or (opens and re.match(r"\s*(?:[,:;(–—-]|because|since)", after)):
        return _Cue.AT_AN_EDGE
    return _Cue.MENTIONED
