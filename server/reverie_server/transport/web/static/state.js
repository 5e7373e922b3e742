// The page's state, which lives in the address's fragment and nowhere else.

import { renamed } from "./details.js";
import { refresh } from "./schedule.js";

const LISTS = {
  cues: "cue",
  texts: "text", // words that are still to be turned into cues
  details: "detail", // counts, relations, colours and kinds
  exclude: "exclude",
  allow: "allow",
  added: "add", // labels that join the scene once it is laid out
  pins: "pin",
};
const DEFAULTS = {
  said: "", // the words that were last turned into cues
  graph: "",
  solver: "",
  size: "",
  seed: "1",
  temperature: "",
  sense: "",
  alternatives: "",
  rank: "1", // of the alternative that is shown
  style: "picture",
  names: "yes",
  daydream: "", // which of its scenes is shown
  focus: "", // the label whose links are picked out
  step: "", // of the trace; the last, by default
};
export const KEYS = [...Object.values(LISTS), ...Object.keys(DEFAULTS)];
const KEEP_THE_SCENE = ["texts", "said", "pins", "details", "added"];

addEventListener("hashchange", refresh);

/** Labels with the same key are one label to the server. */
export function labelKey(label) {
  const folded = label.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
  return folded.normalize().trim().replace(/\s+/g, " ");
}

const distinct = (labels) => [...new Map(labels.map((label) => [labelKey(label), label])).values()];

export const without = (labels, label) => labels.filter((other) => labelKey(other) !== labelKey(label));

export const replacing = (labels, label, ...others) =>
  labels.flatMap((other) => (labelKey(other) === labelKey(label) ? others : [other]));

/** Return the change that puts another cue, or none, in one's place. What was said of it goes with it. */
export const withCueReplaced = ({ cues, details }, cue, ...other) => ({
  cues: replacing(cues, cue, ...other),
  details: cues.length + other.length > 1 ? renamed(details, labelKey(cue), ...other) : [],
});

/** Each solver keeps its own parameters. */
export const parameterKey = (solver, name) => `${solver.name}.${name}`;

/** `parameters` has every other key of the address, so that a misspelt one can be pointed out. */
export function read() {
  const entries = [...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value !== "");
  const query = new URLSearchParams(entries);
  const state = { parameters: Object.fromEntries(entries.filter(([key]) => !KEYS.includes(key))) };
  for (const [name, key] of Object.entries(LISTS)) state[name] = distinct(query.getAll(key));
  for (const [name, value] of Object.entries(DEFAULTS)) state[name] = query.get(name) || value;
  return state;
}

export function addressOf(state) {
  const query = new URLSearchParams();
  for (const [name, key] of Object.entries(LISTS)) {
    for (const label of distinct(state[name] ?? [])) query.append(key, label);
  }
  for (const [name, value] of Object.entries(DEFAULTS)) {
    if (state[name] && state[name] !== value) query.set(name, state[name]);
  }
  for (const [key, value] of Object.entries(state.parameters ?? {}))
    if (value !== "") query.append(key, value);
  return `#${query}`.replaceAll("%2C", ","); // which is easier to read, and means the same
}

/** Change the state, as a new entry in the history unless `replace`. What the change outdates is dropped. */
export function go(changes, replace = false) {
  const before = read();
  const changed = Object.keys(changes).filter(
    (name) => addressOf({ ...before, [name]: changes[name] }) !== addressOf(before),
  );
  const after = { ...before, ...changes };
  if (changed.length) write({ ...after, ...outdatedBy(changed, after), ...changes }, replace);
  refresh();
}

/** Change the view of the same scene, which is no new entry in the history. */
export function amend(changes) {
  write({ ...read(), ...changes }, true);
  refresh();
}

export const withParameters = (parameters) => ({ parameters: { ...read().parameters, ...parameters } });

/** Give a misspelt key's value to the key that was meant. A list keeps what it has. */
export function renameKey(stray, meant) {
  const state = read();
  const value = state.parameters[stray];
  const list = Object.keys(LISTS).find((name) => LISTS[name] === meant);
  if (list) go({ ...withParameters({ [stray]: "" }), [list]: [...state[list], value] });
  else if (KEYS.includes(meant)) go({ ...withParameters({ [stray]: "" }), [meant]: value });
  else go(withParameters({ [stray]: "", [meant]: value }));
}

function write(state, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(state));
}

function outdatedBy(changed, { cues, size }) {
  if (changed.every((name) => KEEP_THE_SCENE.includes(name))) return {};
  const outdated = { rank: "", added: [], focus: "", step: "" };
  if (changed.includes("cues") || changed.includes("graph")) Object.assign(outdated, { sense: "", said: "" });
  if (changed.includes("cues") && Number(size) <= cues.length) outdated.size = "";
  if (changed.includes("graph") || !cues.length) outdated.pins = [];
  return outdated;
}
