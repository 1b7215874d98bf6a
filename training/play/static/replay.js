// The replay page: steps through the scenes that review.py put in the page.
"use strict";

const LISTED_DISAGREEMENTS = 8;
const SMALLEST_GAP = 0.05;

const { setting, sheet, scenes, agent, game, games, links } = JSON.parse(byId("data").textContent);
let position = 0;
let viewer = null; // The one seat whose cards are shown, or null for all.

const isOpen = (seat) => viewer === null || viewer === seat;

function goTo(wanted) {
  position = Math.min(Math.max(wanted, 0), scenes.length - 1);
  draw();
}

/** Forward to the next hand's start; or back to this one's, and from there to the one before. */
function skipHand(step) {
  const from = scenes[step > 0 ? position : Math.max(position - 1, 0)];
  const start = scenes.findIndex((scene) => scene.hand_number === from.hand_number + (step > 0));
  goTo(start < 0 ? scenes.length : start);
}

/** The scene without what the viewer could not know: others' cards, and the move to come. */
function asSeen(scene) {
  const hands = scene.hands.map((hand, seat) => (isOpen(seat) ? hand : null));
  return { ...scene, hands, move: isOpen(scene.turn) ? scene.move : null };
}

function news(scene) {
  const before = trickNews(setting, scene);
  if (scene.turn === null) return before;
  if (!scenes[position].move) return `${before} The record ends here.`;
  const card = scene.move ? chip(scene.move.card) : "a card";
  const deed = scene.passing ? [" passes ", card, ` to ${passTarget(setting, scene, scene.turn)}`] : [" plays ", card];
  return [`${before} Next: ${setting.names[scene.turn]}`, deed, "."];
}

function draw() {
  const scene = asSeen(scenes[position]);
  const nearest = viewer ?? 0;
  const { move } = scene;
  drawTable(setting, scene, nearest);
  drawHand(scene.hands[nearest], scene.turn === nearest ? { raised: [move?.card], advice: move?.advice } : {});
  drawSheet(setting, sheet, scene);
  drawResult(setting, sheet, scene);
  show("status", news(scene));
  show("advice", move?.advice ? adviceView(move.advice, move.card) : quiet("No move to judge here."));
  byId("position").value = position;
  byId("position").setAttribute("aria-valuetext", moment(scene));
}

function moment(scene) {
  const trick = Math.floor(scene.played / setting.names.length) + 1;
  const part = scene.passing ? "pass" : scene.turn === null ? "result" : `trick ${trick}`;
  return `Hand ${scene.hand_number + 1}, ${part}`;
}

function drawDisagreements() {
  const items = scenes
    .map((scene, at) => ({ scene, at, move: scene.move }))
    .filter(({ scene, move }) => move?.gap >= SMALLEST_GAP && isOpen(scene.turn))
    .sort((a, b) => b.move.gap - a.move.gap)
    .slice(0, LISTED_DISAGREEMENTS)
    .map(({ scene, at, move }) => {
      const button = html(
        "button",
        { onclick: () => goTo(at) },
        html("span", {}, `${moment(scene)}, seat ${scene.turn}`),
        html("span", {}, chip(move.favourite), " not ", chip(move.card)),
        move.advice.graded && html("b", {}, percent(move.gap)),
      );
      return html("li", {}, button);
    });
  show("disagreements", items.length ? html("ol", {}, items) : html("p", { class: "quiet" }, "It agrees with every move."));
}

addEventListener("keydown", (event) => {
  if (!isPlainKey(event)) return;
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  if (event.shiftKey) skipHand(step);
  else goTo(position + step);
});
byId("back").addEventListener("click", () => goTo(position - 1));
byId("forward").addEventListener("click", () => goTo(position + 1));
byId("previous-hand").addEventListener("click", () => skipHand(-1));
byId("next-hand").addEventListener("click", () => skipHand(1));
byId("position").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("viewer").addEventListener("change", (event) => {
  viewer = event.target.value === "all" ? null : Number(event.target.value);
  drawDisagreements();
  draw();
});

show("title", games > 1 ? `Game ${game} of ${games}: ${setting.title}` : setting.title);
show("games", links.map(({ text, href }) => html("a", { href }, text)));
show("agent", "What ", html("bdi", {}, agent), " thinks");
byId("viewer").append(...setting.names.map((name, seat) => html("option", { value: seat }, name)));
byId("position").max = scenes.length - 1;
byId("advice-panel").hidden = byId("disagreements-panel").hidden = agent === null;
drawDisagreements();
draw();
