// Drawing the numbers: the score sheet, a hand's result and an agent's advice.
"use strict";

function drawSheet(setting, sheet, scene) {
  const lowest = Math.min(...scene.scores);
  const heads = setting.initials.map((text, seat) => html("th", { scope: "col", title: setting.names[seat] }, text));
  const rows = sheet.slice(0, scene.finished).map((row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, `${row.hand_number + 1}`),
      row.points.map((points, seat) => html("td", {}, row.shooters.includes(seat) && moon("Shot the moon"), `${points}`)),
    ),
  );
  const totals = scene.scores.map((total) => html("td", { class: scene.finished > 0 && total === lowest && "leading" }, `${total}`));
  show(
    "sheet",
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Hand"), heads)),
      html("tbody", {}, rows),
      html("tfoot", {}, html("tr", {}, html("th", { scope: "row" }, "Total"), totals)),
    ),
  );
}

/** The result stands where the hand was, so that the last trick stays in sight. */
function drawResult(setting, sheet, scene) {
  byId("result").hidden = scene.turn !== null;
  if (scene.turn !== null) return show("result");
  const row = sheet[scene.finished - 1];
  const headline = scene.winners.length
    ? `${nameList(setting, scene.winners)} won`
    : `Hand ${row.hand_number + 1} is over`;
  const seats = row.points.map((points, seat) =>
    html(
      "li",
      { class: scene.winners.includes(seat) && "won" },
      html("span", {}, setting.names[seat]),
      html("b", {}, signed(points)),
      `total ${scene.scores[seat]}`,
    ),
  );
  show(
    "result",
    html("h2", {}, headline),
    row.shooters.length > 0 && html("p", { class: "shot" }, moon("Moon"), ` ${nameList(setting, row.shooters)} shot the moon!`),
    html("ul", {}, seats),
    row.aside.length > 0 && html("p", {}, "Set aside: ", chips(row.aside)),
  );
}

/** The likeliest cards, and the `played` one wherever it ranks. */
function adviceView(advice, played = null) {
  const ranked = Object.entries(advice.shares);
  if (!advice.graded) return html("p", {}, "It would choose ", chip(ranked[0][0]), ". It gives no probabilities.");
  const bars = ranked
    .filter(([card], rank) => rank < 5 || card === played)
    .map(([card, share]) =>
      html("li", { class: card === played && "played" }, chip(card), html("i", { "--share": share }), percent(share)),
    );
  const value = advice.value !== null && html("b", {}, signed(Number(advice.value.toFixed(1))));
  return [value && html("p", {}, "Expected margin in this hand: ", value), html("ol", { class: "bars" }, bars)];
}
