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
  node.replaceChildren(...children.flat(2).filter((child) => child !== false && child != null));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(id, ...children) {
  fill(byId(id), {}, children);
}

/** Whether a key press is the page's to handle, and not the browser's or a menu's. */
function isPlainKey(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select"));
}
