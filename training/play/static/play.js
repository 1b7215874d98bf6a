// The play page: sends the person's choices, and shows the scenes that come back.
"use strict";

const ME = 0;
const PAUSES_AFTER_TRICK = 2.5;

let state = null; // The server's last answer.
let scene = null; // What is on the table: during a run of opponents' moves, not yet the present.
let drawn = null;
let busy = true;
let chosen = []; // For the pass.
let hinting = false;
let advice = null;
let complaint = "";
let cursor = null; // The card that the keyboard is on.

const myTurn = () => !busy && scene.turn === ME;
const cardButtons = () => [...byId("hand").children];

function setBusy(value) {
  busy = value;
  document.body.dataset.waitsFor = busy ? "opponents" : "you";
}

async function request(path, cards = null) {
  const post = cards && { method: "POST", body: JSON.stringify({ ticket: state.ticket, cards }) };
  try {
    const response = await fetch(path, post ?? {});
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { status: 0, error: "The server does not answer. Is hearts play still running?" };
  }
}

/** Load or change the match, and show what follows one scene at a time. */
async function act(path, cards = null) {
  setBusy(true);
  let answer = await request(path, cards);
  complaint = answer.error ?? "";
  if (answer.status === 409) {
    complaint = "The game had moved on, perhaps in another tab. This is the table now.";
    answer = await request("state");
  }
  if (answer.scenes) {
    [state, chosen, advice] = [answer, [], null];
    for (scene of state.scenes.slice(0, -1)) {
      draw();
      const pauses = trickNews(state.setting, scene) ? PAUSES_AFTER_TRICK : 1;
      await new Promise((resume) => setTimeout(resume, pauses * byId("pace").value));
    }
    scene = state.scenes.at(-1);
  }
  if (!state) return show("status", complaint);
  setBusy(false);
  draw();
  if (scene.turn === null) byId("go").focus({ preventScroll: true });
  if (answer.scenes) await advise();
}

async function advise() {
  const passIsFull = scene.passing && chosen.length === state.setting.pass_count;
  if (!hinting || !myTurn() || passIsFull) return;
  const question = () => `${state.ticket} ${chosen} ${hinting} ${busy}`;
  const asked = question();
  const answer = await request("hint", chosen);
  if (asked !== question()) return;
  if (answer.status === 409) return act("state");
  if (answer.error) complaint = answer.error;
  else advice = answer;
  draw();
}

function choose(card) {
  if (!myTurn()) return;
  cursor = card;
  if (!scene.passing) return act("move", [card]);
  complaint = "";
  if (chosen.includes(card)) chosen = chosen.filter((other) => other !== card);
  else if (chosen.length < state.setting.pass_count) chosen.push(card);
  else complaint = `You have chosen ${chosen.length} already. Put one back first.`;
  advice = null;
  draw();
  if (chosen.length === state.setting.pass_count && !complaint) byId("go").focus({ preventScroll: true });
  advise();
}

function goOn() {
  if (busy) return;
  if (scene.passing) act("move", chosen);
  else act("next", []);
}

function toggleHint() {
  if (!scene) return;
  [hinting, advice] = [!hinting, null];
  draw();
  advise();
}

/** The engine's messages name cards as in "QS". */
function withChips(message) {
  return message.split(/\b([2-9TJQKA][CDHS])\b/).map((part, index) => (index % 2 ? chip(part) : part));
}

function news() {
  const { setting } = state;
  if (complaint) return withChips(complaint);
  if (!busy && state.failure) return state.failure;
  if (scene.passing) {
    return `Choose ${counted(setting.pass_count, "card")} to pass to ${passTarget(setting, scene, ME)}.`;
  }
  const { received } = scene.hands[ME];
  const giver = setting.names.at(-scene.pass_offset);
  const justReceived = received.length > 0 && !scene.last_trick;
  return [
    justReceived ? [`${giver} passed you `, ...chips(received), "."] : trickNews(setting, scene),
    myTurn() && (scene.trick.length ? " Your turn." : " Your lead."),
  ];
}

function draw() {
  const { setting, sheet } = state;
  const hand = scene.hands[ME];
  const focused = document.activeElement;
  show("title", `${setting.title}, against `, html("bdi", {}, state.agent));
  // Only a card that has just been played slides in, not one that is merely drawn again.
  byId("table").classList.toggle("moving", scene !== drawn);
  drawn = scene;
  drawTable(setting, scene, ME);
  drawHand(hand, { raised: chosen, advice, onChoose: choose });
  drawSheet(setting, sheet, scene);
  drawResult(setting, sheet, scene);
  show("status", news());
  byId("status").classList.toggle("complaint", Boolean(complaint || (!busy && state.failure)));
  show("advice", advice ? adviceView(advice) : html("p", { class: "quiet" }, "Shown when you have a card to choose."));
  byId("advice-panel").hidden = !hinting;
  byId("hint").setAttribute("aria-pressed", hinting);
  byId("hint").hidden = scene.turn === null;
  byId("save").disabled = scene.finished === 0;

  const go = byId("go");
  go.hidden = !scene.passing && scene.turn !== null;
  go.disabled = scene.passing && chosen.length !== setting.pass_count;
  go.textContent = scene.passing ? passDirection(setting, scene) : scene.winners?.length ? "New match" : "Next hand";

  // The hand is one tab stop. Redrawing it, or hiding a button, must not lose the keyboard's place.
  const stop = [cursor, ...sortedForHand(hand.legal)].find((card) => hand.cards.includes(card));
  const current = cardButtons().find((button) => button.dataset.card === stop);
  for (const button of cardButtons()) button.tabIndex = button === current ? 0 : -1;
  if (focused === document.body || !focused.isConnected || focused.hidden || focused.disabled) {
    current?.focus({ preventScroll: true });
  }
}

function moveCursor(step) {
  const buttons = cardButtons();
  const at = buttons.findIndex((button) => button.dataset.card === (document.activeElement.dataset.card ?? cursor));
  const next = buttons.at((Math.max(at, step < 0 ? 0 : -1) + step) % buttons.length);
  if (!next) return;
  cursor = next.dataset.card;
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
}

// The second click of a double click, or a held key, would land on whatever came next.
addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
addEventListener("keydown", (event) => {
  if (!isPlainKey(event)) return;
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.key === "ArrowLeft") moveCursor(-1);
  if (event.key === "ArrowRight") moveCursor(1);
  if (event.key.toLowerCase() === "h" && !event.repeat) toggleHint();
});
byId("go").addEventListener("click", goOn);
byId("hint").addEventListener("click", toggleHint);
byId("save").addEventListener("click", () => html("a", { href: "record", download: "" }).click());
byId("pace").addEventListener("change", (event) => history.replaceState(null, "", `#pace=${event.target.selectedOptions[0].text}`));
for (const option of byId("pace").options) option.selected ||= location.hash === `#pace=${option.text}`;
act("state");
