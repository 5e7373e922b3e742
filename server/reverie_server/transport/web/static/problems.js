// Errors, with a way out where there is one.

import { call } from "./api.js";
import { button, html, redraw } from "./dom.js";
import { forgetAnswers } from "./questions.js";
import { meetServer, solverNamed } from "./server.js";
import { go, parameterKey, read, withCueReplaced, withParameters } from "./state.js";
import { label } from "./text.js";

const MISTAKES = ["INVALID_ARGUMENT", "NOT_FOUND"];
const HAVE_DEFAULTS = ["size", "seed", "temperature", "sense", "alternatives"];
const MENDS = {
  cues: replaceUnknownCue,
  graph: (graph) => go({ graph }),
  solver: (solver) => go({ solver }),
};

/** Show what `make` makes of an answer, or else the error. Until either comes, the last one stays, dimmed. */
export function showAnswer(element, { answer, error, isWaiting }, make, sources = []) {
  element.ariaBusy = isWaiting;
  if (isWaiting) return;
  redraw(element, [answer, error, ...sources], () => (error ? problem(error) : answer && make(answer)));
}

export const showProblem = (element, error) =>
  redraw(element, [error?.message], () => error && problem(error));

function problem({ code, message, field, suggestions = [] }) {
  const mend = Object.hasOwn(MENDS, field) && MENDS[field];
  return html(
    "div",
    { class: "problem", role: "alert" },
    html("p", {}, message),
    mend && suggestions.map((name) => button(() => mend(name), label(name))),
    field === "cues" && code === "NOT_FOUND" && button(() => replaceUnknownCue(), "Remove it"),
    Boolean(field) && withDefault(field) && button(() => go(withDefault(field)), "Use the default"),
    !MISTAKES.includes(code) && button(tryAgain, "Try again"),
  );
}

/** Return the change that drops a refused value from the address, if the address has it. */
function withDefault(field) {
  const { solver, parameters } = read();
  const key = parameterKey(solverNamed(solver), field);
  if (key in parameters) return withParameters({ [key]: "" });
  return HAVE_DEFAULTS.includes(field) && { [field]: "" };
}

function tryAgain() {
  forgetAnswers();
  meetServer();
}

/** The error is about the first unknown cue. Only the server can say which that is. */
async function replaceUnknownCue(...names) {
  const before = location.hash;
  const { cues, graph } = read();
  const tries = await Promise.allSettled(
    cues.map((cue) => call("GetNeighbourhood", { cues: [cue], graph, limit: 0 })),
  );
  const unknown = tries.findIndex(({ reason }) => reason?.code === "NOT_FOUND");
  if (unknown >= 0 && location.hash === before) go(withCueReplaced(read(), cues[unknown], ...names));
}
