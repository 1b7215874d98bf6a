// Going from one game of a served file to another.
"use strict";

const data = JSON.parse(byId("data").textContent);

function drawGames() {
  const { game, games } = data;
  const link = (number, text, label) =>
    1 <= number && number <= games && html("a", { href: `?game=${number}`, "aria-label": label, title: label }, text);
  const field = html("input", { id: "game", type: "number", min: 1, max: games, value: game, required: "", autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(`?game=${field.valueAsNumber}`);
  };
  const form = html("form", { onsubmit }, html("label", {}, "Game ", field), ` of ${games} `, html("button", {}, "Go"));
  fill(byId("games"), {}, [link(Math.min(game - 1, games), "‹", "Previous game"), form, link(game + 1, "›", "Next game")]);
  addEventListener("pageshow", () => form.reset());
}
