// Drawing opinions: an agent's advice, and the coach's prices, mistakes and beliefs.
"use strict";

const LISTED_CHOICES = 5;

const tenths = (number) => number.toFixed(1);
const costOf = (mistakes) => sum(mistakes.map(({ cost }) => cost));
const costliestFirst = (mistakes) => mistakes.toSorted((a, b) => b.cost - a.cost);

function priceTag({ cost, error }) {
  return html("span", { class: "price" }, html("b", {}, tenths(cost)), html("small", {}, ` ±${tenths(error)}`));
}

/** A pass is all of its cards. A play is any one of the cards that play alike. */
const betterMove = ({ trick, better }) => (trick ? anyOf(better) : chips(better));

/** The likeliest choices, and wherever they rank the cheapest and that of the `played` card. */
function adviceView({ choices, graded, value }, played = null) {
  const priced = "cost" in choices[0];
  if (!graded && !priced) return html("p", {}, "It would choose ", anyOf(choices[0].cards), ".");
  const cheapest = priced && choices.find(({ cost }) => cost === 0);
  const ranked = graded ? choices : [choices[0], ...choices.slice(1).sort((a, b) => a.cost - b.cost)];
  const bars = ranked
    .filter((choice, rank) => rank < LISTED_CHOICES || choice === cheapest || choice.cards.includes(played))
    .map((choice) =>
      html(
        "li",
        { class: choice.cards.includes(played) && "played" },
        anyOf(choice.cards),
        graded ? [html("i", { "--share": choice.share }), html("span", {}, percent(choice.share))] : html("span", { class: "wide" }, choice.share > 0 && "its pick"),
        priced && (choice === cheapest ? html("span", { class: "price" }, "best") : priceTag(choice)),
      ),
    );
  const heads = priced && html("li", { class: "heads" }, html("span", { class: "wider" }, graded && "Probability"), html("span", {}, "Cost"));
  return [
    value !== null && html("p", {}, "Expected margin in this hand: ", html("b", {}, signed(Number(tenths(value))))),
    html("ol", { class: ["bars", priced && "priced"] }, heads, bars),
  ];
}

/** A link to the move, in a replay at `page`. Hands and moves are counted from 1 there. */
function mistakeItem(mistake, handNumber, where, page = "", more = "") {
  const link = html(
    "a",
    { href: `${page}#hand=${handNumber + 1}&move=${mistake.at + 1}${more}` },
    html("span", { class: "where" }, where),
    html("span", {}, chips(mistake.cards), " ", html("span", { class: "better" }, "better: ", betterMove(mistake))),
    priceTag(mistake),
  );
  return html("li", {}, link);
}

function howPricesAreMade({ coach, deals, checks }) {
  return quiet(
    "A cost is the points that a move loses on average, and the ± is its 95% margin. ",
    html("bdi", {}, coach),
    ` estimates it by playing out ${deals} deals that fit what the seat could see, so luck and hindsight do not count.`,
    ` A mistake must lose clearly on ${checks} fresh deals too. A pass is judged whole, against the coach's own.`,
    " The coach can still be wrong, because it takes everyone to play as it does.",
  );
}

/** `beliefs` has a row of 52 percentages for each seat after `seat`, and perhaps for the cards aside. Open `hands` mark the truth. */
function beliefsView(setting, seat, beliefs, hands = [], aside = []) {
  const suitTable = (suit) => {
    const cards = [...RANKS].map((rank) => rank + suit);
    const chance = (row, card) => row[13 * SUITS.indexOf(suit) + RANKS.indexOf(card[0])];
    const hidden = cards.filter((card) => beliefs.some((row) => chance(row, card) > 0));
    const line = (row, after) => {
      const holder = (seat + after + 1) % setting.names.length;
      const [name, initials, cards] =
        holder === seat ? ["Set aside", "Aside", aside] : [setting.names[holder], setting.initials[holder], hands[holder]?.cards];
      const cell = (card) => {
        const share = chance(row, card);
        const title = `${name}, ${spoken(card)}: ${share}%`;
        const held = cards?.includes(card);
        return html("td", { class: held && "held", "--share": share / 100, title }, share === 100 ? "✓" : `${share || "–"}`);
      };
      return html("tr", {}, html("th", { scope: "row" }, initials), hidden.map(cell));
    };
    const heads = hidden.map((card) => html("th", { scope: "col", "aria-label": spoken(card) }, rankText(card[0])));
    const symbol = svg("svg", { viewBox: "-10 -10 20 20", role: "img", "aria-label": SUIT_WORDS[suit] }, pip(suit, 0, 0, 20));
    const head = html("tr", {}, html("th", { class: `suit-${suit}` }, symbol), heads);
    return hidden.length > 0 && html("table", { class: "beliefs", "--cards": hidden.length }, head, beliefs.map(line));
  };
  const truthShown = hands.filter(Boolean).length > 1;
  return [
    [..."SHDC"].map(suitTable),
    quiet("The chance, in percent, that a seat holds each hidden card", setting.aside > 0 && ", or that it was set aside", ". ✓ is certain.", truthShown && " A frame marks who does hold it."),
  ];
}
