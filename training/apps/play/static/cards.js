// Drawing cards. A card is its name, as in "QS".
"use strict";

const RANKS = "23456789TJQKA";
const SUITS = "CDHS";
const RANK_WORDS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const SUIT_WORDS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };

// Each shape fills the square from -10 to 10.
const STEM = "M-1 2Q-1 8-4 10H4Q1 8 1 2Z";
const SUIT_SHAPES = {
  C: "M0 3C-3 9-10 7-10 2C-10-2-6-4-3-2C-7-6-4-10 0-10C4-10 7-6 3-2C6-4 10-2 10 2C10 7 3 9 0 3Z",
  D: "M0-10Q3.5-4.5 8 0Q3.5 4.5 0 10Q-3.5 4.5-8 0Q-3.5-4.5 0-10Z",
  H: "M0 10C-3 4-9.5 1-9.5-4C-9.5-10-2-11 0-4.5C2-11 9.5-10 9.5-4C9.5 1 3 4 0 10Z",
  S: "M0-10C-3-5-9-2-9 3C-9 8-2 8 0 3C2 8 9 8 9 3C9-2 3-5 0-10Z",
};
const CROWNS = {
  J: "M-13 8V-6H-7V-1H-3V-6H3V-1H7V-6H13V8Z",
  Q: "M-12 8L-17-6Q-10 0-8-1L-8-9Q-4-3-3-4L0-13L3-4Q4-3 8-9L8-1Q10 0 17-6L12 8Z",
  K: "M-14 8L-17-9L-8-1L-1.5-8V-11H-4V-14H-1.5V-17H1.5V-14H4V-11H1.5V-8L8-1L17-9L14 8Z",
};
// The heights of the pips: those in both side columns, then those in the middle one.
const PIPS = {
  2: [[], [-1, 1]],
  3: [[], [-1, 0, 1]],
  4: [[-1, 1], []],
  5: [[-1, 1], [0]],
  6: [[-1, 0, 1], []],
  7: [[-1, 0, 1], [-0.5]],
  8: [[-1, 0, 1], [-0.5, 0.5]],
  9: [[-1, -0.33, 0.33, 1], [0]],
  T: [[-1, -0.33, 0.33, 1], [-0.67, 0.67]],
};

const spoken = ([rank, suit]) => `${RANK_WORDS[rank] ?? rank} of ${SUIT_WORDS[suit]}`;
const rankText = (rank) => (rank === "T" ? "10" : rank);
const colourOf = (card) => ("DH".includes(card[1]) ? "red" : "black");

/** Black and red suits take turns, as in a hand that a person has sorted. */
function sortedForHand(cards) {
  const place = ([rank, suit]) => "CDSH".indexOf(suit) * 13 + RANKS.indexOf(rank);
  return [...cards].sort((a, b) => place(a) - place(b));
}

function pip(suit, x, y, size, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${size / 20}) rotate(${upsideDown ? 180 : 0})`;
  const stem = "CS".includes(suit) && svg("path", { d: STEM });
  return svg("g", { transform }, svg("path", { d: SUIT_SHAPES[suit] }), stem);
}

function middle([rank, suit]) {
  if (rank === "A") return pip(suit, 0, 0, 44);
  if (rank in CROWNS) {
    return [
      svg("rect", { class: "court", x: -21, y: -44, width: 42, height: 88, rx: 4 }),
      svg("path", { class: "crown", d: `${CROWNS[rank]}M-13 10.5H13V14H-13Z`, transform: "translate(0 -20)" }),
      pip(suit, 0, 18, 30),
    ];
  }
  const [sides, centre] = PIPS[rank];
  const column = (x, heights) => heights.map((y) => pip(suit, x, y * 38, 17, y > 0));
  return [column(-13, sides), column(13, sides), column(0, centre)];
}

function cardFace(card) {
  const [rank, suit] = card;
  const corner = (turn) =>
    svg(
      "g",
      { transform: `rotate(${turn})` },
      svg("text", { x: -35, y: -45, textLength: rank === "T" && 24, lengthAdjust: "spacingAndGlyphs" }, rankText(rank)),
      pip(suit, -35, -30, 18),
    );
  const attributes = { class: ["face", colourOf(card)], viewBox: "-50 -70 100 140", role: "img" };
  return svg("svg", { ...attributes, "aria-label": spoken(card) }, corner(0), corner(180), middle(card));
}

/** A card small enough to stand in a line of text. */
const chip = (card, mark = null) => anyOf([card], mark);

/** Cards that play alike, which share a suit, as one chip: 4♠ or 9♠. */
function anyOf(cards, mark = null) {
  const label = { role: "img", "aria-label": cards.map(spoken).join(" or ") };
  return html(
    "span",
    { class: ["chip", colourOf(cards[0]), mark], ...label, "data-card": cards.join(" ") },
    cards.map(([rank, suit], index) =>
      html(
        "span",
        {},
        index > 0 && html("small", {}, "or"),
        rankText(rank),
        svg("svg", { viewBox: "-10 -10 20 20" }, pip(suit, 0, 0, 20)),
      ),
    ),
  );
}

const chips = (cards) => sortedForHand(cards).map((card) => chip(card));

function moon(label) {
  const shape = svg("path", { d: "M-1-9A9 9 0 1 0 9 2A7.5 7.5 0 0 1-1-9Z" });
  const attributes = { class: "moon", viewBox: "-10 -10 20 20", role: "img", "aria-label": label };
  return svg("svg", attributes, svg("title", {}, label), shape);
}
