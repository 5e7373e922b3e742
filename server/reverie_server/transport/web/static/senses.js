// The cues' senses, each with its share and a scene.

import { byId, html } from "./dom.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { go, read } from "./state.js";
import { hint, label, meter, percent, printable, run } from "./text.js";

const senses = new Question("ListSenses", { patient: true });

export function showSenses(request) {
  senses.ask(request && { request: { ...request, sense: undefined } });
  showAnswer(byId("senses"), senses, ({ senses }) =>
    senses.length > 1 ? senses.map(choice) : hint("No second sense was found."),
  );
  for (const button of byId("senses").querySelectorAll(".sense")) {
    button.ariaPressed = Number(button.value) === request?.sense;
  }
}

function choice({ number, share, labels, place, scene }) {
  const onclick = () => go({ sense: Number(read().sense) === number ? "" : String(number) });
  const title = `Sense ${number}, marked by ${labels.map(printable).join(" · ")}`;
  return html(
    "button",
    { class: "choice sense", value: number, title, onclick },
    html(
      "span",
      {},
      html("span", { class: "number" }, String(number)),
      place && html("b", {}, label(place), ": "),
      run(scene.imagined.filter((name) => name !== place)),
    ),
    hint(percent(share)),
    meter(share),
  );
}
