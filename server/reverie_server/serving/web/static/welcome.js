// Cues to start from.

import { Latest } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { go } from "./state.js";
import { label } from "./text.js";

const TWO_SENSES = ["mouse", "bow", "bank", "bat", "crane"]; // in the demo
const commonest = new Latest("SearchLabels", ({ answer }) =>
  offer(answer?.labels.map(({ name }) => name) ?? []),
);

export function showWelcome(graph) {
  byId("welcome").hidden = !graph;
  commonest.ask(graph && graph.source !== "demo" ? { graph: graph.name, limit: 6 } : null);
  if (graph?.source === "demo") offer(TWO_SENSES);
}

function offer(names) {
  const start = (name) => {
    go({ cues: [name] });
    byId("cues").focus();
  };
  const starter = (name) => html("button", { onclick: () => start(name) }, label(name));
  fill(byId("starters"), html("span", { class: "hint" }, "Try"), names.map(starter));
}
