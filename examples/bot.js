// A Hearts bot in JavaScript. Try: hearts eval "exec:node examples/bot.js,stateless=true"
const readline = require("node:readline");

const rank = (card) => "23456789TJQKA".indexOf(card[0]);
const danger = (card) => (card === "QS" ? 30 : card[1] === "H" ? 5 : 0) + rank(card);
const most = (cards, worth) => cards.reduce((a, b) => (worth(b) > worth(a) ? b : a));

function choose({ legal, trick, passing }) {
  if (passing) return most(legal, danger);
  if (trick.length === 0) return most(legal, (card) => -danger(card));
  const suit = trick[0][1][1];
  const top = Math.max(...trick.filter(([, card]) => card[1] === suit).map(([, card]) => rank(card)));
  const losers = legal.filter((card) => card[1] !== suit || rank(card) < top);
  return losers.length ? most(losers, danger) : most(legal, (card) => -danger(card));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify({ card: choose(JSON.parse(line).view) }));
});
