// What the scene predicts, and which of its labels is oddest.

import { byId, html } from "./dom.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { labelsOf, steering } from "./requests.js";
import { go, read } from "./state.js";
import { hint, label, meter, percent, printable } from "./text.js";

const PREDICTIONS = 6;
const ODD_BITS = 1;
const predicted = new Question("Predict");
const surprise = new Question("Surprise");

export function showExpectations(state, scene) {
  const request = scene && { labels: labelsOf(scene), graph: scene.graph };
  predicted.ask(request && { ...request, ...steering(state), limit: PREDICTIONS, rank: "telling" });
  showAnswer(byId("predictions"), predicted, predictions);
  showAnswer(byId("surprise"), surprise.ask(request), oddness);
}

function predictions({ predictions }) {
  const row = ({ label: name, p, base_rate: usual, because: [reason] }) => {
    const onclick = () => go({ cues: [...read().cues, name] });
    const add = html(
      "button",
      { class: "link", title: `Add ${printable(name)} to the cues`, onclick },
      label(name),
    );
    const why = reason && [" ", hint("because of ", label(reason.label))];
    return html(
      "li",
      {},
      html("span", {}, add, why),
      hint(html("b", {}, percent(p)), `, usually ${percent(usual)}`),
      meter(p),
    );
  };
  return predictions.length
    ? html("ul", { class: "shares" }, predictions.map(row))
    : hint("No label is left to predict.");
}

function oddness({ labels }) {
  if (labels.length < 2) return hint("One label alone has no company to be odd in.");
  const [{ label: oddest, weight: most }] = labels;
  const row = ({ label: name, weight: bits }) =>
    html(
      "li",
      {},
      label(name),
      hint(html("b", {}, bits.toFixed(2)), " bits"),
      meter(bits / Math.max(most, 2 * ODD_BITS)),
    );
  const verdict = most > ODD_BITS ? " is the oddest." : " is the oddest, but it fits.";
  return [
    html("p", { id: "oddest" }, label(oddest), verdict),
    html("ul", { class: "shares" }, labels.map(row)),
  ];
}
