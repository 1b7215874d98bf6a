// Making elements. Strings always become text nodes, never markup.
"use strict";

const byId = (id) => document.getElementById(id);

/** An attribute or a child that is false, null or undefined is left out. */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, Array.isArray(value) ? value.filter(Boolean).join(" ") : value);
  }
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** An element that would look the same is left alone: it keeps its focus, and is not read out again. */
function show(id, ...children) {
  const [node, wanted] = [byId(id), fill(byId(id).cloneNode(), {}, children)];
  if (!node.isEqualNode(wanted)) node.replaceChildren(...wanted.childNodes);
}

const reveal = (element) => element.scrollIntoView({ block: "nearest" });
const quiet = (...text) => html("p", { class: "quiet" }, ...text);

/** Whether a key press is the page's to handle, and not the browser's, a field's or a dialog's. */
function isPlainKey(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest("[type=number], dialog"));
}

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
let unanswered = 0; // How many requests are being tried again.

/**
 * Try until the server answers, and say so meanwhile. A ticket makes a repeated change harmless.
 * Each try may take twice as long as the last, since an agent can be slow.
 */
async function answerTo(path, options = {}) {
  for (let tries = 0; ; tries++) {
    try {
      const response = await fetch(path, { ...options, signal: AbortSignal.timeout(10_000 * 2 ** Math.min(tries, 8)) });
      const [{ status, headers }, text] = [response, await response.text()];
      if (status >= 500 && !headers.get("content-type")?.includes("json")) throw new Error(text);
      if (tries) byId("offline").hidden = --unanswered === 0;
      return { status, text, repeated: tries > 0 };
    } catch {
      if (!tries) [unanswered, byId("offline").hidden] = [unanswered + 1, false];
      await pause(Math.min(500 * 2 ** tries, 3000));
    }
  }
}

/** The server's JSON, with the answer's `status`. Any refusal has an `error` to show. */
async function ask(path, options = {}) {
  const { text, ...answer } = await answerTo(path, options);
  try {
    return { ...answer, ...JSON.parse(text) };
  } catch {
    return { ...answer, error: `The server refused: ${text}` };
  }
}
