// The chosen solver's scene: its drawing, its figures and its alternatives.

import { Latest } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { draw } from "./drawing.js";
import { problem } from "./problems.js";
import { go, read } from "./state.js";
import { count, figure, label, printable, probability } from "./text.js";

// Counting images needs Neo4j, so it is a call of its own, and the drawing never waits for it.
const links = new Latest("Score", showLinks, byId("drawing-figure"));
const images = new Latest("Score", showFacts);
let scene, ranked;

new ResizeObserver(() => requestAnimationFrame(showDrawing)).observe(byId("drawing-figure"));

/** Show one of a scene's alternatives, or the scene itself. */
export function showScene(first, rank, graph) {
  if (first.alternatives !== ranked) listAlternatives((ranked = first.alternatives));
  byId("ranked")
    .querySelectorAll("button")
    .forEach((button, at) => (button.ariaPressed = at + 1 === rank));
  scene = ranked[rank - 1] ?? first;
  const request = { labels: [...scene.cues, ...scene.imagined], graph: scene.graph };
  const paired = request.labels.length > 1;
  links.ask(paired ? { ...request, images: false } : null);
  images.ask(paired && graph?.has_images ? request : null);
  showLinks();
  return scene;
}

export function showNoScene(error) {
  scene = ranked = undefined;
  links.ask(null);
  images.ask(null);
  byId("drawing-figure").hidden = true;
  fill(byId("scene-problem"), error && problem(error));
  fill(byId("facts"));
  fill(byId("ranked"));
}

function showLinks() {
  const alone = !scene.imagined.length && html("p", { class: "problem" }, "No label is left to imagine.");
  fill(byId("scene-problem"), links.error ? problem(links.error) : alone);
  byId("drawing-figure").hidden = Boolean(links.error) || scene.cues.length + scene.imagined.length < 2;
  showFacts();
  showDrawing();
  if (links.answer) fill(byId("matrix"), matrix(links.answer));
}

function showDrawing() {
  if (scene && links.answer) draw(links.answer, scene.cues.length, read().focus);
}

function showFacts() {
  const score = links.answer;
  const pairs = score && (score.labels.length * (score.labels.length - 1)) / 2;
  const facts = [
    ["Coherence", figure(scene.coherence)],
    score && ["Pairs that never co-occur", `${score.missing_pairs.length} of ${pairs}`],
    score && ["Weakest label", label(score.weakest)],
    ["Images proven to hold it, by pair counts", Number(scene.proven_images).toLocaleString("en")],
    images.answer && ["Images that do hold it", Number(images.answer.images).toLocaleString("en")],
    scene.iterations !== undefined && ["Search", count(scene.iterations, "iteration")],
  ];
  const row = ([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value));
  fill(byId("facts"), facts.filter(Boolean).map(row));
}

function listAlternatives(scenes) {
  const choice = ({ imagined, coherence }, place) =>
    html(
      "button",
      { class: "choice", onclick: () => go({ rank: String(place + 1) }) },
      html(
        "span",
        { class: "run" },
        imagined.map((name) => label(name)),
      ),
      html("span", { class: "hint" }, figure(coherence)),
    );
  fill(
    byId("ranked"),
    scenes.length > 0 && [html("h3", {}, "Alternatives"), html("div", { class: "list" }, scenes.map(choice))],
  );
}

function matrix({ labels, probabilities }) {
  const cell = (row, column) => {
    const p = probabilities[row * labels.length + column];
    if (row === column) return html("td");
    const title = `P(${printable(labels[column])} | ${printable(labels[row])}) = ${p}`;
    return html("td", { class: p === 0 && "warning", "--share": p, title }, probability(p));
  };
  const heading = (name, scope) => html("th", { scope }, label(name));
  return html(
    "table",
    {},
    html("caption", { class: "hint" }, "The chance of the column, given the row"),
    html(
      "tr",
      {},
      html("td"),
      labels.map((name) => heading(name, "col")),
    ),
    labels.map((name, row) =>
      html(
        "tr",
        {},
        heading(name, "row"),
        labels.map((_, column) => cell(row, column)),
      ),
    ),
  );
}
