// The scene as a picture, with its pins and the relations that it shows.

import { button, byId, html, redraw } from "./dom.js";
import { held, showHandles } from "./handles.js";
import { pictureFrom } from "./markup.js";
import { pinsOf, release } from "./pins.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { layoutRequest } from "./requests.js";
import { go } from "./state.js";
import { count, hint, label, meter, percent, printable, run } from "./text.js";

const RELATIONS = { above: "is above", inside: "is inside", beside: "is beside", larger: "is larger than" };
const MOST_RELATIONS = 100;
const layout = new Question("LayOut");
let shown; // the last layout that arrived

export function showPicture(state, scene, graph) {
  const hasBoxes = Boolean(graph?.has_boxes);
  byId("picture-figure").hidden = byId("relations-card").hidden = !hasBoxes;
  byId("no-picture").hidden = hasBoxes;
  const pins = pinsOf(state);
  if (held) pins.set(...held);
  // In a drag, each layout is let arrive before the next is asked for. Otherwise none might.
  if (!(held && layout.isWaiting)) layout.ask(hasBoxes && scene && layoutRequest(state, scene, pins));

  const width = layout.answer && byId("picture").clientWidth;
  showAnswer(byId("canvas"), layout, ({ svg }) => pictureFrom(svg, width), [width]);
  showAnswer(byId("relations"), layout, ({ layout }) => relations(layout));
  if (!layout.isWaiting) byId("handles").hidden = !layout.answer;
  if (layout.answer) shown = layout.answer.layout;
  if (!shown) return;
  showHandles(shown, pins);
  const pinned = shown.regions.map(({ label }) => label).filter((name) => pins.has(name));
  const guessed = shown.regions.filter((region) => region.without_boxes).map(({ label }) => label);
  redraw(byId("pins"), pinned, () => pinned.length > 0 && pinChips(pinned));
  redraw(
    byId("guessed"),
    guessed,
    () => guessed.length > 0 && ["No image has a box for ", run(guessed), ". A dashed box is a guess."],
  );
}

function pinChips(labels) {
  const chip = (name) => {
    const remove = html(
      "button",
      { "aria-label": `Release ${printable(name)}`, onclick: () => release(name) },
      "×",
    );
    return html("span", { class: "chip" }, label(name), remove);
  };
  return [
    hint("Pinned"),
    labels.map(chip),
    labels.length > 1 && button(() => go({ pins: [] }), "Release all"),
  ];
}

/** Where things are comes before how large they are, and then what most images bear out. */
function relations({ relations }) {
  const isSize = ({ relation }) => relation === "larger";
  const ranked = relations.toSorted(
    (a, b) => isSize(a) - isSize(b) || b.share * b.images - a.share * a.images,
  );
  const row = ({ label: name, relation, other, share, images }) =>
    html(
      "li",
      {},
      html("span", {}, label(name), " ", hint(RELATIONS[relation] ?? relation), " ", label(other)),
      Number(images)
        ? [hint(html("b", {}, percent(share)), ` of ${count(images, "image")}`), meter(share)]
        : hint("no image has both"),
    );
  const rest = ranked.length - MOST_RELATIONS;
  return ranked.length
    ? [
        html("ul", { class: "shares" }, ranked.slice(0, MOST_RELATIONS).map(row)),
        rest > 0 && hint(`and ${count(rest, "other")}`),
      ]
    : hint("No two of these labels have boxes in one image.");
}
