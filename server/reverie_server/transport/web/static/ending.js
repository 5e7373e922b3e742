// Why a search ended as it did, told from its steps and its scene's outcome.

import { button } from "./dom.js";
import { go, parameterKey, withParameters } from "./state.js";
import { count, figure, run } from "./text.js";

const SAME = 0.01; // figures this close are of one state

/** A search is counted in its iterations, or in its steps if it has none. */
export const unitOf = (scene) => (scene.iterations === undefined ? "step" : "iteration");

export const positionOf = (step, scene) => (scene.iterations === undefined ? step.index + 1 : step.iteration);

/** Return paragraphs. */
export function ending(trace) {
  const { steps, scene } = trace;
  return [
    whyItStopped(trace),
    returnsToBest(trace) && theReturn(trace),
    flips(trace) && theFlip(steps, scene),
  ].filter(Boolean);
}

function whyItStopped(trace) {
  const { steps, total_steps: total, scene } = trace;
  const { threshold, tolerance, window, max_iterations: limit } = scene.parameters;
  const took = `${scene.solver} took ${count(positionOf(steps.at(-1), scene), unitOf(scene))}`;
  const itsThreshold = threshold === undefined ? "its threshold" : `its threshold of ${threshold}`;
  const stopped =
    scene.iterations >= limit ? `stopped at its limit of ${count(limit, "iteration")}` : "stopped";
  if (!scene.complete) return "There was no search, because too few labels are left to choose among.";
  if (total === 1 && scene.iterations === undefined)
    return `${scene.solver} chose its scene in one step, with no search.`;
  if (scene.threshold_met)
    return `${took}, and stopped because a coherence of ${figure(scene.coherence)} passes ${itsThreshold}.`;
  if (returnsToBest(trace))
    return `${took}, and ran out of labels to try before any scene passed ${itsThreshold}.`;
  if (scene.threshold_met === false) {
    const lack = scene.coherence > threshold ? "has labels that never meet" : `does not pass ${itsThreshold}`;
    return `${took}, and ${stopped}. Its best scene ${lack}.`;
  }
  if (scene.converged) {
    if (!(window && tolerance)) return `${took}, and settled.`;
    const mean = `its change over the last ${count(window, "iteration")} averaged under ${tolerance}`;
    const isGrowing = steps.at(-1).numbers.change > steps.at(-2)?.numbers.change;
    const caveat = isGrowing
      ? " The change was still growing, so a lower tolerance would let it run on."
      : "";
    return `${took}, and stopped because ${mean}.${caveat}`;
  }
  if (scene.converged === false) return `${took}, and ${stopped} without settling.`;
  const hasGrown = steps[0].imagined.length < scene.imagined.length;
  return hasGrown
    ? `${took}, adding labels until the scene was full.`
    : `${took}, and gives no reason for stopping.`;
}

/** Whether the last step is no new iteration, but goes back to the best scene of a search that failed. */
export const returnsToBest = ({ total_steps: total, scene }) =>
  scene.threshold_met === false && !("max_iterations" in scene.parameters) && total > scene.iterations + 1;

function theReturn({ steps, scene }) {
  const best = steps.find(({ coherence }) => coherence === scene.coherence);
  return `So it returns to the best scene that it had seen, that of iteration ${best.iteration}.`;
}

const stateOf = ({ coherence, vectors }) => [
  coherence,
  ...Object.values(vectors).flatMap(({ values }) => values),
];

/** Whether the search ends by going back and forth between two states. */
export function flips({ steps, stride }) {
  // A thinned trace also has its best step and its last, which break the even spacing.
  const spaced = steps.slice(0, -1).filter(({ index }) => index % stride === 0);
  const [a, b, c, d] = spaced.slice(-4).map(stateOf);
  const same = (x, y) => x.every((value, at) => Math.abs(value - y[at]) < SAME);
  return Boolean(d) && same(a, c) && same(b, d) && !same(a, b);
}

function theFlip(steps, scene) {
  const [odd, even] = [1, 0].map((parity) => steps.findLast(({ iteration }) => iteration % 2 === parity));
  const steady = () => go(withParameters({ [parameterKey({ name: scene.solver }, "stabilised")]: "true" }));
  const differ = odd && even && String(odd.imagined.toSorted()) !== String(even.imagined.toSorted());
  return [
    "It flips between two states. ",
    differ && [
      "Odd iterations give ",
      run(odd.imagined),
      " and even ones ",
      run(even.imagined),
      ", so the answer depends on when it stops. ",
    ],
    scene.parameters.stabilised === false && button(steady, "Stabilise it"),
  ];
}
