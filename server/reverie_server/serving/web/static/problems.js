// Errors, with a way out where there is one.

import { call } from "./api.js";
import { html } from "./dom.js";
import { go, read } from "./state.js";
import { label } from "./text.js";

const MISTAKES = ["INVALID_ARGUMENT", "NOT_FOUND"];
const MENDS = {
  cues: replaceUnknownCue,
  graph: (graph) => go({ graph }),
  solver: (solver) => go({ solver }),
};

export function problem(error) {
  const mend = Object.hasOwn(MENDS, error.field) && MENDS[error.field];
  const choices = mend ? error.suggestions : [];
  const retry = () => dispatchEvent(new Event("retry"));
  return html(
    "div",
    { class: "problem", role: "alert" },
    html("p", {}, error.message),
    html(
      "div",
      { class: "chips" },
      choices.map((name) => html("button", { onclick: () => mend(name) }, label(name))),
      !MISTAKES.includes(error.code) && html("button", { onclick: retry }, "Try again"),
    ),
  );
}

/** The error is about the first unknown cue. Only the server can say which that is, as it normalises them. */
async function replaceUnknownCue(name) {
  const before = location.hash;
  const { cues, graph } = read();
  const tries = await Promise.allSettled(
    cues.map((cue) => call("GetNeighbourhood", { cues: [cue], graph, limit: 0 })),
  );
  const unknown = tries.findIndex(({ status }) => status === "rejected");
  if (location.hash !== before) return;
  go({ cues: [...new Set(cues.map((cue, place) => (place === unknown ? name : cue)))] });
  document.getElementById("cues").focus();
}
