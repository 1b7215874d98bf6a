// The hands of a replay, as review.py gives them. A file holds them all; a server sends each when asked.
"use strict";

const hands = data.hands ?? []; // By index: the packed `scenes`, and once judged the `mistakes` and `differences`.
const unpacked = new Map(); // From packed scenes to their list, for the hands near the one in sight.
const handIndices = [...data.lengths.keys()];
let trouble = ""; // Why the server did not send a hand.

const isJudged = (index) => Boolean(hands[index]?.mistakes);

/** False if the server could not give it. */
async function fetchHand(index, judged) {
  if (judged ? isJudged(index) : hands[index]) return true;
  const answer = await ask(`hand?key=${data.key}&index=${index}${judged ? "&judged" : ""}`);
  if (answer.error) trouble = answer.error;
  else if (!isJudged(index)) hands[index] = answer;
  return !answer.error;
}

/** Undefined until `unpack` has done its work. */
const scenesOf = (index) => unpacked.get(hands[index]?.scenes);

async function unpack(index) {
  if (!(index in handIndices) || !(await fetchHand(index, false)) || scenesOf(index)) return;
  const packed = hands[index].scenes;
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  unpacked.set(packed, await new Response(stream).json());
}

/** Have the neighbours ready, and forget the rest. */
function keepAround(index) {
  const near = [index - 1, index, index + 1];
  for (const packed of unpacked.keys()) if (!near.some((other) => hands[other]?.scenes === packed)) unpacked.delete(packed);
  near.forEach(unpack);
}
