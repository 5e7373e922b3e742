// Bringing the server's SVG into the page. It is parsed where nothing runs, and only plain shapes are copied.

import { svg } from "./dom.js";
import { withLegibleNames } from "./names.js";

const SHAPES = ["svg", "g", "title", "rect", "line", "path", "text"];
const ACTIVE_ATTRIBUTE = /^on|^style$|^xmlns|href$/i;

// The page's policy forbids parsing text as markup. This is the one exception, and it stays in this module.
const rules = { createHTML: (text) => text };
const exception = globalThis.trustedTypes?.createPolicy("picture", rules) ?? rules;

/** Return the picture, to be shown so many pixels wide. */
export function pictureFrom(text, pixels) {
  const parsed = new DOMParser().parseFromString(exception.createHTML(text), "image/svg+xml");
  return withLegibleNames(copy(parsed.documentElement), pixels);
}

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
