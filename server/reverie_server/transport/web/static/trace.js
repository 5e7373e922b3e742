// Playing a solver's steps.

import { button, byId, html, redraw, say } from "./dom.js";
import { ending, positionOf } from "./ending.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { refresh } from "./schedule.js";
import { amend, go } from "./state.js";
import { stepView } from "./step.js";

const PLAY_MILLISECONDS = { whole: 20_000, quickest: 120, slowest: 800 };
const slider = byId("step");
const trace = new Question("Trace", { patient: true });
let timer;
let passing; // the step being played or slid past. Browsers ration changes to the address, so it is not there

byId("play").addEventListener("click", () => (timer ? stopAt(passing) : play()));
byId("earlier").addEventListener("click", () => stopAt(slider.valueAsNumber - 1));
byId("later").addEventListener("click", () => stopAt(slider.valueAsNumber + 1));
slider.addEventListener("change", () => stopAt(slider.valueAsNumber));
slider.addEventListener("input", () => {
  timer = clearInterval(timer);
  pass(slider.valueAsNumber);
});

/** `rank` is that of the alternative that the rest of the page shows. */
export function showTrace(request, step, rank) {
  const { answer, isWaiting } = trace.ask(request && { request, compact: true });
  if (!answer) passing = timer = clearInterval(timer);
  byId("player").inert = isWaiting;
  say(byId("play"), timer ? "Pause" : "Play");
  redraw(byId("trace-of"), [rank], () => rank > 1 && ofAnother(rank));
  if (answer) {
    slider.max = answer.steps.length;
    slider.value = passing ?? (Number(step) || slider.max);
    const ends = [answer.steps[slider.value - 1], answer.steps.at(-1)];
    say(byId("step-count"), ends.map((step) => positionOf(step, answer.scene)).join(" / "));
  }
  if (!isWaiting) byId("player").hidden = !(answer?.steps.length > 1);
  showAnswer(byId("trace-note"), trace, note);
  showAnswer(byId("step-view"), { answer, isWaiting }, () => stepView(answer, slider.value - 1), [
    slider.value,
  ]);
}

const ofAnother = (rank) => [
  html(
    "p",
    {},
    "This is the search for the first scene. ",
    `Alternative ${rank}, shown above, came from another search, with some labels withheld.`,
  ),
  button(() => go({ rank: "" }), "Show the first scene"),
];

function note(answer) {
  const { stride } = answer;
  const thinned =
    stride > 1 && html("p", { class: "hint" }, `One in ${stride} is shown, with the best and the last.`);
  return [ending(answer).map((paragraph) => html("p", {}, paragraph)), thinned];
}

function play() {
  const { whole, quickest, slowest } = PLAY_MILLISECONDS;
  const last = Number(slider.max);
  const advance = () => (passing + 1 < last ? pass(passing + 1) : stopAt(last));
  timer = setInterval(advance, Math.min(slowest, Math.max(quickest, whole / last)));
  pass(slider.valueAsNumber === last ? 1 : slider.valueAsNumber);
}

function pass(number) {
  passing = number;
  refresh();
}

function stopAt(number) {
  passing = timer = clearInterval(timer);
  amend({ step: number < slider.max ? String(Math.max(number, 1)) : "" });
}
