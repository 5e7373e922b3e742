// Labels and figures as people read them.

import { html } from "./dom.js";

// Controls, line separators and direction overrides.
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

/** A character by its number, as Python and Cypher both write it. */
export const speltOut = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spell out the characters that would be obeyed rather than shown. */
export const printable = (text) => text.replace(UNPRINTABLE, speltOut);

export const label = (name, kind = "") => html("bdi", { class: `label ${kind}` }, printable(name));

export const chips = (names, kind = "") => names.map((name) => label(name, `chip ${kind}`));

/** A chip with a × that does what `verb` says. */
export function removable(name, kind, verb, onclick) {
  const title = `${verb} ${printable(name)}`;
  const cross = html("button", { title, "aria-label": title, onclick }, "×");
  return html("span", { class: `chip ${kind}` }, label(name), cross);
}

/** Labels in a line, with dots between them, since a label may hold a comma. */
export const run = (names) =>
  html(
    "span",
    { class: "run" },
    names.map((name) => label(name)),
  );

export const quotation = (text) => html("q", {}, printable(text));

export const hint = (...text) => html("span", { class: "hint" }, text);

export const warning = (...text) => html("span", { class: "warning" }, text);

export const count = (number, noun) =>
  `${Number(number).toLocaleString("en")} ${noun}${number == 1 ? "" : "s"}`;

/** Only a true 0 or 1 reads as one, because they mean never and always. */
export function probability(p) {
  if (p === 0 || p === 1) return String(p);
  if (p < 0.005) return "<.01";
  return p >= 0.995 ? ">.99" : p.toFixed(2).slice(1);
}

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** JSON spells NaN and the infinities as strings. */
export function figure(number) {
  if (!Number.isFinite(number) || Number.isInteger(number)) return String(number);
  return Math.abs(number) < 0.01 ? number.toPrecision(2) : number.toFixed(3);
}

export const spaced = (name) => name.replaceAll("_", " ");

export const meter = (share) => html("span", { class: "meter", "--share": share });
