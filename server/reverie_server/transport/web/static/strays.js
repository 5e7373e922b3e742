// The parts of the address that mean nothing to the page, such as a misspelt parameter.

import { button, byId, redraw } from "./dom.js";
import { pinIn } from "./pins.js";
import { remark } from "./remarks.js";
import { server } from "./server.js";
import { KEYS, go, parameterKey, read, renameKey, withParameters, without } from "./state.js";
import { printable, quotation } from "./text.js";

const NEAR_ENOUGH = 0.4;
const EXPLAINED = 10;

export function showStrays({ parameters, pins }, chosen) {
  const keysOf = (solver) => solver.parameters.map(({ name }) => parameterKey(solver, name));
  const known = [...KEYS, ...keysOf(chosen), ...server.solvers.flatMap(keysOf)];
  const strays = Object.keys(parameters).filter((key) => !known.includes(key));
  const badPins = pins.filter((pin) => !pinIn(pin));
  redraw(byId("strays"), [JSON.stringify([strays, badPins, chosen.name])], () => [
    strays.slice(0, EXPLAINED).map((key) => strayKey(key, nearest(key, known))),
    badPins.slice(0, EXPLAINED).map(badPin),
  ]);
}

const strayKey = (key, near) =>
  remark(
    ["The address has ", quotation(key), ", which is no setting or parameter, so it has no effect."],
    near && button(() => renameKey(key, near), `Use ${printable(near)}`),
    button(() => go(withParameters({ [key]: "" })), "Remove it"),
  );

const badPin = (pin) =>
  remark(
    [
      "The address has the pin ",
      quotation(pin),
      ", which is not xmin,ymin,xmax,ymax,id with numbers from 0 to 1.",
    ],
    button(() => go({ pins: without(read().pins, pin) }), "Remove it"),
  );

/** Return the key that lacks only its solver, or else shares most pairs of letters with this one. */
function nearest(stray, keys) {
  const pairs = (key) =>
    new Set([...key, " "].map((letter, at) => `${key[at - 1] ?? " "}${letter}`.toLowerCase()));
  const wanted = pairs(stray);
  const likeness = (key) => {
    const shared = [...pairs(key)].filter((pair) => wanted.has(pair)).length;
    return key.endsWith(`.${stray}`) ? 1 : (2 * shared) / (wanted.size + pairs(key).size);
  };
  const best = keys.reduce((a, b) => (likeness(b) > likeness(a) ? b : a));
  return likeness(best) >= NEAR_ENOUGH && best;
}
