// The links between a scene's labels: as a drawing, as a table and in sum.

import { byId, html } from "./dom.js";
import { draw } from "./drawing.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { labelsOf } from "./requests.js";
import { figure, label, printable, probability } from "./text.js";

const links = new Question("Score");
// Counting images needs Neo4j, so it is a call of its own, and the drawing never waits for it.
const images = new Question("Score", { patient: true });
let author; // the solver whose facts are shown

export function showLinks(state, scene, graph) {
  const drawing = byId("drawing-figure");
  const request = scene && labelsOf(scene).length > 1 && { labels: labelsOf(scene), graph: scene.graph };
  const { answer } = links.ask(request && { ...request, images: false });
  images.ask(graph?.has_images && request);

  drawing.hidden = !request;
  drawing.ariaBusy = links.isWaiting;
  showAnswer(byId("matrix"), links, matrix);
  if (answer) draw(answer, scene.cues.length, state.focus);
  showAnswer(byId("facts"), links, () => facts(scene, answer, images.answer), [scene?.solver, images.answer]);
}

/** They stay until the next ones arrive, but not under another solver's name. */
export function hideOthersFacts(solver) {
  byId("facts").hidden = solver.name !== author;
}

function facts(scene, score, held) {
  author = scene.solver;
  const pairs = (score.labels.length * (score.labels.length - 1)) / 2;
  const rows = [
    ["Coherence", figure(score.coherence)],
    ["Pairs that never co-occur", `${score.missing_pairs.length} of ${pairs}`],
    ["Weakest label", label(score.weakest)],
    ["Images proven to hold it, by pair counts", Number(score.proven_images).toLocaleString("en")],
    held && ["Images that do hold it", Number(held.images).toLocaleString("en")],
  ];
  const row = ([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value));
  return html("dl", {}, rows.filter(Boolean).map(row));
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
