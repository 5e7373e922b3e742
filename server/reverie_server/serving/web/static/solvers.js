// Every solver's scene, side by side.

import { Latest } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { go, imagineRequest } from "./state.js";
import { figure, label, meter } from "./text.js";

let cards = [];

export function listSolvers(solvers) {
  cards.forEach(({ scene }) => scene.ask(null));
  cards = solvers.map(makeCard).sort((a, b) => b.solver.is_default - a.solver.is_default);
  fill(
    byId("solvers"),
    cards.map(({ element }) => element),
  );
}

/** With no cues, stop asking. */
export function showSolvers(state, chosen) {
  for (const { solver, radio, scene } of cards) {
    radio.checked = solver === chosen;
    scene.ask(state.cues.length ? imagineRequest(state, solver) : null);
  }
}

function makeCard(solver) {
  const onchange = () => go({ solver: solver.name });
  const radio = html("input", { type: "radio", name: "solver", value: solver.name, onchange });
  const body = html("span", { class: "body" });
  const name = html("span", { class: "name" }, radio, solver.name);
  const element = html("label", { class: "card solver", title: solver.description }, name, body);
  const show = ({ answer, error }) =>
    fill(body, error ? html("span", { class: "warning" }, error.message) : summary(answer.scene));
  return { solver, radio, element, scene: new Latest("Imagine", show, body) };
}

function summary(scene) {
  return [
    html(
      "span",
      { class: "imagined" },
      scene.imagined.map((name) => label(name)),
    ),
    warnings(scene).map((text) => html("span", { class: "warning" }, text)),
    html("span", { class: "coherence hint" }, "coherence ", html("b", {}, figure(scene.coherence))),
    meter(scene.coherence),
  ];
}

const warnings = (scene) =>
  [
    !scene.complete && "too few labels to fill it",
    scene.threshold_met === false && "below its threshold",
    scene.converged === false && "did not settle",
  ].filter(Boolean);
