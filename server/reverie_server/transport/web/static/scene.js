// The scene's labels, and the alternatives to it.

import { byId, html, redraw, say } from "./dom.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { go, read } from "./state.js";
import { chips, figure, hint, printable, removable, run } from "./text.js";

const OFFERED = 4; // alternatives, unless the address says how many
const MEASURES = { merit: "its own merit", coherence: "their coherence" };
const first = new Question("Imagine");
const offered = new Question("Imagine", { patient: true });

/**
 * Return the solver's own `answer`, and the `scene` to show, which is the alternative of this `rank`.
 * Alternatives take many searches, so the scene waits for them only if it is one of them.
 */
export function askForScene(state, request) {
  const ranked = request && { ...request, alternatives: Number(state.alternatives) || OFFERED };
  const isOther = state.alternatives && Number(state.rank) > 1;
  offered.patient = !isOther;
  first.ask(request);
  offered.ask(ranked);
  const { answer, error, isWaiting } = isOther ? offered : first;
  const other = isOther && answer?.scene.alternatives[state.rank - 1];
  return {
    answer: answer?.scene,
    scene: other || answer?.scene,
    rank: other ? Number(state.rank) : 1,
    error,
    isWaiting,
  };
}

export function showScene(scene) {
  const imagined = (name) =>
    removable(name, "imagined", "Imagine it without", () => go({ exclude: [...read().exclude, name] }));
  redraw(byId("labels"), [scene], () => [chips(scene.cues, "cue"), scene.imagined.map(imagined)]);
  say(byId("author"), `Solver: ${scene.solver}`);
  const shortfall = scene.imagined.length
    ? "Too few labels are left to fill the scene."
    : "No label is left to imagine.";
  say(byId("shortfall"), !scene.complete && shortfall);
  say(byId("status"), `${scene.solver} imagines ${scene.imagined.map(printable).join(", ") || "nothing"}`);
}

export function showAlternatives(rank) {
  const scenes = offered.answer?.scene.alternatives ?? [];
  const measure = scenes.every(({ merit }) => merit !== undefined) ? "merit" : "coherence";
  const choice = (scene, place) => {
    const onclick = () =>
      go({ alternatives: read().alternatives || String(OFFERED), rank: String(place + 1) });
    return html("button", { class: "choice", onclick }, run(scene.imagined), hint(figure(scene[measure])));
  };
  const ranking = `The solver's answer comes first. The rest are ranked by ${MEASURES[measure]}, shown beside each.`;
  say(byId("ranking"), scenes.length > 1 && ranking);
  showAnswer(byId("ranked"), offered, ({ scene }) =>
    scene.alternatives.length > 1 ? scene.alternatives.map(choice) : hint("There is no other scene to show."),
  );
  byId("ranked")
    .querySelectorAll(".choice")
    .forEach((button, place) => (button.ariaPressed = place + 1 === rank));
}
