// Bringing the server's SVG into the page. It is parsed where nothing runs, and only plain shapes are copied.

import { html, svg } from "./dom.js";

const SHAPES = ["svg", "g", "title", "rect", "circle", "ellipse", "line", "path", "text"];
const ACTIVE_ATTRIBUTE = /^on|^style$|^xmlns|href$/i;

// The page's policy forbids parsing text as markup. This is the one exception, and it stays in this module.
const rules = { createHTML: (text) => text };
const exception = globalThis.trustedTypes?.createPolicy("picture", rules) ?? rules;

export function pictureFrom(text) {
  const parsed = new DOMParser().parseFromString(exception.createHTML(text), "image/svg+xml");
  return copy(parsed.documentElement);
}

/** A small picture on a button, whose own words say what it shows. */
export const thumbnail = (text) =>
  html("span", { class: "thumbnail", "aria-hidden": "true" }, pictureFrom(text));

function copy(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (!SHAPES.includes(node.localName)) return null;
  const attributes = [...node.attributes].filter(({ name }) => !ACTIVE_ATTRIBUTE.test(name));
  return svg(
    node.localName,
    Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
    [...node.childNodes].map(copy),
  );
}
