// Scenes to start from.

import { byId, html, redraw } from "./dom.js";
import { thumbnail } from "./markup.js";
import { Question } from "./questions.js";
import { pictured } from "./requests.js";
import { go } from "./state.js";
import { label, run } from "./text.js";

const DEMO_STARTERS = [
  ...["two cats under a table", "a dog on the beach", "a red car beside a bus"],
  ...["a woman riding a horse", "mouse", "kitchen"],
];
const SPACING = 8; // among a graph's commonest labels, since the very commonest give much the same scene
const commonest = new Question("SearchLabels");
const starters = DEMO_STARTERS.map(() => ({
  question: new Question("Imagine", { patient: true }),
  element: html("div"),
}));

byId("starters").append(...starters.map(({ element }) => element));

/** With no graph, it is hidden. */
export function showWelcome(graph) {
  byId("welcome").hidden = byId("examples").hidden = !graph;
  const isDemo = graph?.source === "demo";
  byId("demo-example").hidden = !isDemo;
  const { answer } = commonest.ask(
    graph && !isDemo && { graph: graph.name, limit: SPACING * starters.length },
  );
  const labels = answer?.labels.map(({ name }) => name) ?? [];
  const spacing = Math.max(1, Math.floor(labels.length / starters.length));
  starters.forEach(({ question, element }, place) => {
    const text = isDemo ? DEMO_STARTERS[place] : labels[place * spacing];
    const { answer } = question.ask(text && pictured({ text, graph: graph.name, seed: 1 }));
    redraw(element, [answer], () => answer && starter(text, answer));
  });
}

const starter = (text, { scene, svg }) =>
  html(
    "button",
    { class: "card starter", onclick: () => go({ texts: [text] }) },
    thumbnail(svg),
    html("b", {}, label(text)),
    run(scene.imagined),
  );
