// The cues' senses, each with its share and a scene.

import { Latest } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { problem } from "./problems.js";
import { go, read } from "./state.js";
import { label, meter } from "./text.js";

const panel = byId("senses");
const senses = new Latest("ListSenses", list, panel);

export function showSenses(request) {
  senses.ask(request && { request: { ...request, sense: undefined } });
  markChosen();
}

function list({ answer, error }) {
  if (error) return fill(panel, problem(error));
  const only = answer.senses.length === 1 && html("p", { class: "hint" }, "No second sense was found.");
  fill(panel, answer.senses.map(choice), only);
  markChosen();
}

function choice({ number, share, labels, scene }) {
  const onclick = () => go({ sense: read().sense === String(number) ? "" : String(number) });
  const run = (names) =>
    html(
      "span",
      { class: "run" },
      names.map((name) => label(name)),
    );
  return html(
    "button",
    { class: "choice sense", value: number, onclick },
    html(
      "span",
      { class: "heading" },
      html("b", {}, `Sense ${number}`),
      `about ${Math.round(100 * share)}% of images`,
    ),
    meter(share),
    html(
      "span",
      { class: "chips" },
      scene.imagined.map((name) => label(name, "chip")),
    ),
    labels.length > 0 && html("span", { class: "hint" }, "Marked by ", run(labels)),
  );
}

function markChosen() {
  for (const button of panel.querySelectorAll(".sense")) button.ariaPressed = button.value === read().sense;
}
