// Drawing a scene: the seats, the trick and the nearest seat's hand.
"use strict";

// Clockwise from the nearest seat, which is the order of play.
const PLACES = {
  3: ["s", "w", "e"],
  4: ["s", "w", "n", "e"],
  5: ["s", "w", "nw", "ne", "e"],
  6: ["s", "w", "nw", "n", "ne", "e"],
};

/** `nearest` sits at the bottom. Any other seat with cards in `scene.hands` shows them. */
function drawTable(setting, scene, nearest) {
  const players = setting.names.length;
  const placeOf = (seat) => PLACES[players][(seat - nearest + players) % players];
  const seats = scene.seats.map((_, seat) => seatPanel(setting, scene, seat, nearest, placeOf(seat)));
  byId("table").dataset.players = players;
  show("table", facts(setting, scene), seats, trickArea(setting, scene, placeOf));
  show("last-trick", lastTrick(setting, scene.last_trick));
}

function facts(setting, scene) {
  const lines = [
    `Hand ${scene.hand_number + 1}`,
    setting.pass_count > 0 && passDirection(setting, scene),
    setting.must_break_hearts && (scene.hearts_broken ? "Hearts broken" : "Hearts not broken"),
    setting.aside > 0 && (scene.aside?.length ? ["Set aside: ", chips(scene.aside)] : `${counted(setting.aside, "card")} set aside`),
  ];
  return html("ul", { class: "facts" }, lines.filter(Boolean).map((line) => html("li", {}, line)));
}

/** The end of a path or a command tells most. The list of players has the whole name. */
const shortName = (name) => (name.length > 14 ? `…${name.slice(-12)}` : name);

function seatPanel(setting, scene, seat, nearest, place) {
  const { holds, points, tricks, taken, may_shoot } = scene.seats[seat];
  const teams = hasTeams(setting);
  const side = seat % setting.sides;
  const open = scene.hands[seat];
  const mark = (card) => (card === scene.move?.card ? "next" : open.received.includes(card) && "received");
  const cards = open
    ? html("div", { class: "open" }, sortedForHand(open.cards).map((card) => chip(card, mark(card))))
    : html(
        "div",
        { class: "backs", role: "img", "aria-label": counted(holds, "card") },
        Array.from({ length: holds }, () => html("i")),
      );
  return html(
    "section",
    { class: ["seat", `at-${place}`, scene.turn === seat && "to-act"], "data-seat": seat },
    html(
      "h3",
      {},
      setting.names[seat],
      may_shoot && scene.turn !== null && moon("Has every penalty card taken so far"),
    ),
    setting.occupants?.[seat] && html("bdi", { class: "occupant" }, shortName(setting.occupants[seat])),
    html(
      "p",
      { class: "tally" },
      teams
        ? html("b", { class: `team team-${side}` }, `${teamName(side)}: `, html("span", {}, counted(points, "point")))
        : html("b", { class: points > 0 && "penalty" }, counted(points, "point")),
      html("span", {}, counted(tricks, teams ? "own trick" : "trick")),
    ),
    seat !== nearest && cards,
    html("div", { class: "taken", role: "group", "aria-label": "Cards taken" }, chips(taken)),
  );
}

/** A finished trick stays on the table until the next one is led. */
function trickArea(setting, scene, placeOf) {
  const finished = scene.trick.length ? null : scene.last_trick;
  const plays = finished?.plays ?? scene.trick;
  const cards = plays.map(({ seat, card }, order) => {
    const outcome = finished && (seat === finished.winner ? "won" : "lost");
    const classes = ["card", `at-${placeOf(seat)}`, outcome, order === plays.length - 1 && "newest"];
    const label = { role: "group", "aria-label": setting.names[seat] };
    return html("div", { class: classes, "data-card": card, ...label }, cardFace(card));
  });
  return html("div", { class: "trick", role: "group", "aria-label": "The trick" }, cards);
}

function lastTrick(setting, trick) {
  if (!trick) return quiet("None yet in this hand.");
  const plays = trick.plays.map(({ seat, card }) =>
    html("li", { class: seat === trick.winner && "won" }, chip(card), setting.initials[seat]),
  );
  return html("ol", { class: "plays" }, plays);
}

/**
 * Draw the nearest hand. With `onChoose` its cards are buttons. `raised` cards stand proud, and
 * with `advice` each choice is labelled: one band runs over the cards that play alike.
 */
function drawHand(hand, { raised = [], advice = null, onChoose = null }) {
  const slots = sortedForHand(hand.cards).map((card) => {
    const legal = hand.legal.includes(card);
    const illegal = hand.legal.length > 0 && !legal;
    const received = hand.received.includes(card);
    const choice = advice?.choices.find(({ cards }) => cards.includes(card));
    const best = choice === advice?.choices[0];
    const label = choice && (advice.graded ? percent(choice.share) : best && "pick");
    const last = choice?.cards.at(-1) === card;
    const told = label && (choice.cards.length > 1 ? `${label} for ${choice.cards.length} cards that play alike` : label);
    const notes = [received && "received", illegal && "not allowed", raised.includes(card) && "chosen", told];
    return html(
      onChoose ? "button" : "div",
      {
        class: ["card", legal && "legal", illegal && "illegal", received && "received", raised.includes(card) && "raised"],
        "data-card": card,
        "aria-label": onChoose && [spoken(card), ...notes].filter(Boolean).join(", "),
        onclick: onChoose && (() => onChoose(card)),
      },
      cardFace(card),
      label ? html("span", { class: [last ? "share" : "band", best && "best"], title: told }, last && label) : null,
    );
  });
  const columns = Math.max(slots.length, 1);
  const phoneColumns = columns > 9 ? Math.ceil(columns / 2) : columns;
  fill(byId("hand"), { "--columns": columns, "--phone-columns": phoneColumns }, slots).hidden = !slots.length;
}
