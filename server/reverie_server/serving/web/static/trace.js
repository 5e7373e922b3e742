// Playing a solver's steps.

import { Latest } from "./api.js";
import { byId, fill } from "./dom.js";
import { problem } from "./problems.js";
import { go, read } from "./state.js";
import { stepView } from "./step.js";
import { count } from "./text.js";

const PLAY_MILLISECONDS = { whole: 20_000, quickest: 120, slowest: 800 };
const slider = byId("step");
const trace = new Latest("Trace", load, byId("step-view"));
let timer, addressed;

byId("play").addEventListener("click", () => (timer ? stopAt(slider.valueAsNumber) : play()));
byId("earlier").addEventListener("click", () => stopAt(slider.valueAsNumber - 1));
byId("later").addEventListener("click", () => stopAt(slider.valueAsNumber + 1));
slider.addEventListener("change", () => stopAt(slider.valueAsNumber));
slider.addEventListener("input", () => {
  pause();
  showStep(slider.valueAsNumber);
});

export function showTrace(request, step) {
  if (!trace.ask(request && { request }).answer) pause();
  byId("player").inert = !trace.answer;
  if (step !== addressed) showStep(Number((addressed = step)) || Infinity);
}

function load({ answer, error }) {
  byId("player").hidden = !(answer?.steps.length > 1);
  byId("player").inert = false;
  fill(byId("trace-note"), answer && note(answer));
  if (error) return fill(byId("step-view"), problem(error));
  slider.max = answer.steps.length;
  showStep(Number(read().step) || Infinity);
}

function note({ steps, total_steps: total, scene }) {
  if (total === 1)
    return `${scene.solver} reached its scene in one step. Other solvers or settings take more.`;
  const thinned = steps.length < total ? `, of which ${steps.length} evenly spaced ones are shown` : "";
  return `${scene.solver} took ${count(total, "step")}${thinned}. Play them, or move the slider.`;
}

function showStep(number) {
  if (!trace.answer) return;
  const { steps, scene } = trace.answer;
  slider.value = Math.min(number, steps.length);
  fill(byId("step-count"), `${slider.value} / ${steps.length}`);
  fill(byId("step-view"), stepView(steps, slider.valueAsNumber - 1, scene.cues));
}

function play() {
  const { whole, quickest, slowest } = PLAY_MILLISECONDS;
  const last = trace.answer.steps.length;
  if (slider.valueAsNumber === last) showStep(1);
  const advance = () => (slider.valueAsNumber + 1 < last ? showStep(slider.valueAsNumber + 1) : stopAt(last));
  timer = setInterval(advance, Math.min(slowest, Math.max(quickest, whole / last)));
  fill(byId("play"), "Pause");
}

function pause() {
  timer = clearInterval(timer);
  fill(byId("play"), "Play");
}

/** Only a step that is stopped at goes in the address, because browsers ration changes to it. */
function stopAt(number) {
  pause();
  showStep(number);
  go({ step: slider.value === slider.max ? "" : slider.value });
}
