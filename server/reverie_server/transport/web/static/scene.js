// The scene's labels, and the alternatives to it.

import { byId, html, redraw, say } from "./dom.js";
import { thumbnail } from "./markup.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { alternativesOf, pictured } from "./requests.js";
import { go, read, without } from "./state.js";
import { chips, hint, printable, removable, run } from "./text.js";

const first = new Question("Imagine");
const offered = new Question("Imagine", { patient: true });

/**
 * Return the solver's own `answer`, and the `scene` to show, which is the alternative of this `rank`.
 * Alternatives take many searches, so the scene waits for them only if it is one of them.
 */
export function askForScene(state, request) {
  const isOther = Number(state.rank) > 1;
  offered.patient = !isOther;
  first.ask(request && pictured(request));
  offered.ask(request && pictured({ ...request, alternatives: alternativesOf(state) }));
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

export function showScene(scene, added) {
  const imagined = (name) =>
    removable(name, "imagined", "Imagine it without", () => go({ exclude: [...read().exclude, name] }));
  const addition = (name) =>
    removable(name, "imagined new", "Remove", () => go({ added: without(read().added, name) }));
  redraw(byId("labels"), [scene, ...added], () => [
    chips(scene.cues, "cue"),
    scene.imagined.map(imagined),
    added.map(addition),
  ]);
  say(byId("author"), `Solver: ${scene.solver}`);
  const shortfall = scene.imagined.length
    ? "Too few labels are left to fill the scene."
    : "No label is left to imagine.";
  say(byId("shortfall"), !scene.complete && shortfall);
  say(byId("status"), `${scene.solver} imagines ${scene.imagined.map(printable).join(", ") || "nothing"}`);
}

export function showAlternatives(rank) {
  const choice = (svg, { imagined }, place) =>
    html(
      "button",
      { class: "choice pictured", onclick: () => go({ rank: String(place + 1) }) },
      thumbnail(svg),
      run(imagined),
    );
  showAnswer(byId("ranked"), offered, ({ scene, svgs }) =>
    svgs.length > 1
      ? svgs.map((svg, place) => choice(svg, scene.alternatives[place], place))
      : hint("There is no other scene to show."),
  );
  byId("ranked")
    .querySelectorAll(".choice")
    .forEach((button, place) => (button.ariaPressed = place + 1 === rank));
}
