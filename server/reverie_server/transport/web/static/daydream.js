// A daydream from the scene, stepped through as pictures.

import { byId, html, redraw } from "./dom.js";
import { pictureFrom, thumbnail } from "./markup.js";
import { withLegibleNames } from "./names.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { amend, read } from "./state.js";
import { label, run } from "./text.js";

export const DAYDREAM_STEPS = 8;
const wander = new Question("Wander");
let at = 0;

byId("wander").addEventListener("click", () => amend({ daydream: read().daydream ? "" : "1" }));
byId("dream-back").addEventListener("click", () => stepTo(at - 1));
byId("dream-on").addEventListener("click", () => stepTo(at + 1));

const stepTo = (place) => wander.answer?.scenes[place] && amend({ daydream: String(place + 1) });

export function showDaydream({ daydream, style }, request) {
  const options = { ...request, graph: undefined, layout: true };
  const asked = daydream &&
    request && { options, graph: request.graph, steps: DAYDREAM_STEPS, drawing: { style } };
  const { answer, isWaiting } = wander.ask(asked);
  const opens = asked && byId("daydream").hidden;
  byId("daydream").hidden = !asked;
  byId("wander").ariaExpanded = Boolean(asked);
  showAnswer(byId("dream-steps"), wander, ({ scenes, svgs }) =>
    scenes.map((each, place) => choice(each, svgs[place], place)),
  );
  byId("dream-picture").ariaBusy = isWaiting;
  if (opens && document.activeElement === byId("wander"))
    byId("daydream").scrollIntoView({ block: "nearest" });
  if (!answer) return;

  const { scenes, svgs, complete } = answer;
  at = Math.min(Math.max(Math.trunc(daydream) || 1, 1), scenes.length) - 1;
  const width = byId("dream-picture").clientWidth;
  redraw(byId("dream-picture"), [answer, at, width], () => withLegibleNames(pictureFrom(svgs[at]), width));
  const isLast = at === scenes.length - 1;
  redraw(byId("dream-link"), [answer, at], () => [
    at ? ["From the scene before, ", label(scenes[at].cues[0]), " brings to mind "] : "It starts with ",
    run(at ? scenes[at].imagined : [...scenes[0].cues, ...scenes[0].imagined]),
    isLast && !complete ? ". Nothing leads on from here." : ".",
  ]);
  [byId("dream-back").ariaDisabled, byId("dream-on").ariaDisabled] = [at === 0, isLast];
  [...byId("dream-steps").children].forEach((button, place) => (button.ariaPressed = place === at));
}

const choice = ({ cues }, svg, place) =>
  html("button", { class: "choice pictured", onclick: () => stepTo(place) }, thumbnail(svg), run(cues));
