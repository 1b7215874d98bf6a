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

/** The server's JSON, with the answer's `status`. Any failure has an `error` to show. */
async function ask(path, options = {}) {
  try {
    const response = await fetch(path, options);
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { status: 0, error: "The server does not answer. Is the hearts command still running?" };
  }
}
