// The phrases that both pages use. `setting` and `scene` are made in scenes.py.
"use strict";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const counted = (count, noun) => `${count} ${noun}${Math.abs(count) === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const signed = (number) => (number > 0 ? `+${number}` : `${number}`.replace("-", "−"));

const hasTeams = (setting) => setting.sides < setting.names.length;
const teamName = (side) => `Team ${"ABC"[side]}`;

const partOfHand = (trick) => (trick ? `trick ${trick}` : "pass");

function nameList(setting, seats) {
  return new Intl.ListFormat("en").format(seats.map((seat) => setting.names[seat]));
}

function passTarget(setting, scene, seat) {
  return setting.names[(seat + scene.pass_offset) % setting.names.length];
}

function passDirection(setting, scene) {
  const players = setting.names.length;
  const offset = scene.pass_offset;
  if (offset === 0) return "No pass";
  if (offset === 1) return "Pass left";
  if (offset === players - 1) return "Pass right";
  return offset * 2 === players ? "Pass across" : `Pass ${offset} seats left`;
}

/** Who took the trick that has just ended, or "" if none has. */
function trickNews(setting, scene) {
  const trick = scene.last_trick;
  if (!trick || scene.trick.length) return "";
  const points = trick.points ? `, with ${counted(trick.points, "point")}` : "";
  return `${setting.names[trick.winner]} took the trick${points}.`;
}
