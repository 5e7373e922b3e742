// Every solver's scene, side by side.

import { byId, html, redraw } from "./dom.js";
import { Question } from "./questions.js";
import { imagineRequest } from "./requests.js";
import { server } from "./server.js";
import { go } from "./state.js";
import { figure, label, meter, warning } from "./text.js";

let cards = [];

/** With no state, stop asking. */
export function showSolvers(state, chosen) {
  redraw(byId("solvers"), [server.solvers], () => {
    for (const { question } of cards) question.ask(null);
    cards = server.solvers.toSorted((a, b) => b.is_default - a.is_default).map(makeCard);
    return cards.map(({ element }) => element);
  });
  for (const { solver, radio, body, question } of cards) {
    const { answer, error, isWaiting } = question.ask(state && imagineRequest(state, solver));
    radio.checked = solver === chosen;
    body.ariaBusy = isWaiting;
    if (!isWaiting)
      redraw(body, [answer, error], () => (error ? warning(error.message) : answer && summary(answer.scene)));
  }
}

function makeCard(solver) {
  const onchange = () => go({ solver: solver.name });
  const radio = html("input", { type: "radio", name: "solver", value: solver.name, onchange });
  const body = html("span", { class: "body" });
  const name = html("span", { class: "name" }, radio, solver.name);
  const element = html("label", { class: "card solver", title: solver.description }, name, body);
  return { solver, radio, body, element, question: new Question("Imagine", { patient: true }) };
}

const summary = (scene) => [
  html(
    "span",
    { class: "imagined" },
    scene.imagined.map((name) => label(name)),
  ),
  !scene.complete && warning("too few labels to fill it"),
  scene.threshold_met === false && warning("below its threshold"),
  scene.converged === false && warning("did not settle"),
  html("span", { class: "coherence hint" }, "coherence ", html("b", {}, figure(scene.coherence))),
  meter(scene.coherence),
];
