// The scene as a picture, with its pins and its controls.

import { layOutAndAdd } from "./additions.js";
import { button, byId, html, redraw } from "./dom.js";
import { held, showHandles } from "./handles.js";
import { pictureFrom } from "./markup.js";
import { withLegibleNames } from "./names.js";
import { pinsOf, release } from "./pins.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { relationList } from "./relations.js";
import { addedTo, layoutRequest } from "./requests.js";
import { amend, go, read } from "./state.js";
import { hint, removable, run } from "./text.js";

const question = new Question(layOutAndAdd);
let latest; // the last answer that arrived

byId("boxes").addEventListener("change", ({ target }) => amend({ style: target.checked ? "boxes" : "" }));
byId("names").addEventListener("change", ({ target }) => amend({ names: target.checked ? "" : "no" }));
byId("save").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([latest.svg], { type: "image/svg+xml" }));
  html("a", { href, download: `${read().cues.join(" ").slice(0, 60)}.svg` }).click();
  URL.revokeObjectURL(href);
});

export function showPicture(state, scene, graph) {
  byId("relations-card").hidden = !graph?.has_boxes;
  byId("boxes").checked = state.style === "boxes";
  byId("names").checked = state.names !== "no";
  const pins = pinsOf(state);
  if (held) pins.set(...held);

  // A drag outdates every layout before it comes. So each is let arrive, and is shown while the next is made.
  latest = question.answer ?? latest;
  if (!(held && question.isWaiting)) question.ask(scene && asked(state, scene, pins));
  const shown = held ? { answer: latest, isWaiting: false } : question;

  const width = shown.answer && byId("picture").clientWidth;
  showAnswer(byId("canvas"), shown, ({ svg }) => withLegibleNames(pictureFrom(svg), width), [width]);
  showAnswer(byId("relations"), shown, ({ layout }) => relationList(layout));
  if (shown.isWaiting) return;
  byId("handles").hidden = byId("save").disabled = !shown.answer;
  if (shown.answer) showHandles(shown.answer.layout, pins);
  showCaption(shown.answer?.layout ?? { objects: [], unmet: [] }, [...pins.keys()]);
}

function asked(state, scene, pins) {
  const { cues, imagined, seed } = scene;
  return {
    request: layoutRequest(state, scene, pins),
    scene: { cues, imagined, seed },
    added: addedTo(scene, state),
    pins: [...pins],
    drawing: { style: state.style, names: state.names },
  };
}

/** Return the objects of the picture that is shown. */
export const picturedObjects = () => latest?.layout.objects ?? [];

function showCaption({ objects, unmet, caption }, pinned) {
  const ids = objects.map(({ id }) => id);
  redraw(byId("pins"), [JSON.stringify([pinned, ids.toSorted()])], () => pinChips(pinned, ids));
  const statements = unmet.map(
    ({ subject, relation, others }) => `${subject} ${relation} ${others.join(" and ")}`,
  );
  redraw(byId("unmet"), statements, () => unmet.length > 0 && ["Could not be shown: ", run(statements)]);
  const isGuess = (each) => each.from_vocabulary && !caption.includes(each.label);
  const guessed = [...new Set(objects.filter(isGuess).map(({ label }) => label))].sort();
  const note = "Placed by general knowledge, as this graph has too few boxes for them: ";
  redraw(byId("guessed"), guessed, () => guessed.length > 0 && [note, run(guessed)]);
}

/** A pin outlasts its object, which may return in another scene. */
function pinChips(pinned, ids) {
  const group = (title, members) =>
    members.length > 0 && [hint(title), members.map((id) => removable(id, "", "Release", () => release(id)))];
  const present = pinned.filter((id) => ids.includes(id));
  const absent = pinned.filter((id) => !ids.includes(id));
  return [
    group("Pinned", present),
    group("Pinned, but not in this picture", absent),
    pinned.length > 1 && button(() => go({ pins: [] }), "Release all"),
  ];
}
