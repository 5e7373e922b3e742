// The scene as a picture, with its pins.

import { button, byId, redraw } from "./dom.js";
import { held, showHandles } from "./handles.js";
import { pictureFrom } from "./markup.js";
import { pinsOf, release } from "./pins.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { relationList } from "./relations.js";
import { layoutRequest } from "./requests.js";
import { go } from "./state.js";
import { hint, removable, run } from "./text.js";

const question = new Question("LayOut");
let latest; // the last answer that arrived

export function showPicture(state, scene, graph) {
  const hasBoxes = Boolean(graph?.has_boxes);
  byId("picture-figure").hidden = byId("relations-card").hidden = !hasBoxes;
  byId("no-picture").hidden = hasBoxes;
  const pins = pinsOf(state);
  if (held) pins.set(...held);

  // A drag outdates every layout before it comes. So each is let arrive, and is shown while the next is made.
  latest = question.answer ?? latest;
  if (!(held && question.isWaiting)) question.ask(hasBoxes && scene && layoutRequest(state, scene, pins));
  const shown = held ? { answer: latest, isWaiting: false } : question;

  const width = shown.answer && byId("picture").clientWidth;
  showAnswer(byId("canvas"), shown, ({ svg }) => pictureFrom(svg, width), [width]);
  showAnswer(byId("relations"), shown, ({ layout }) => relationList(layout));
  if (!shown.isWaiting) byId("handles").hidden = !shown.answer;
  if (!latest) return;
  showHandles(latest.layout, pins);
  showCaption(latest.layout, pins);
}

function showCaption({ regions }, pins) {
  const pinned = regions.map(({ label }) => label).filter((name) => pins.has(name));
  const guessed = regions.filter((region) => region.without_boxes).map(({ label }) => label);
  redraw(byId("pins"), pinned, () => pinned.length > 0 && pinChips(pinned));
  redraw(
    byId("guessed"),
    guessed,
    () => guessed.length > 0 && ["No image has a box for ", run(guessed), ". A dashed box is a guess."],
  );
}

const pinChips = (labels) => [
  hint("Pinned"),
  labels.map((name) => removable(name, "", "Release", () => release(name))),
  labels.length > 1 && button(() => go({ pins: [] }), "Release all"),
];
