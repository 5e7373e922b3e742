// Which object of a drawing lies under a point.

import { printable } from "./text.js";

const SEE_THROUGH = 0.5; // of opacity

// A drawing spells out a control character as \x1b, and the page as \u001b.
const spelling = (id) => printable(id).replaceAll("\\u00", "\\x");

/** Return the id of what is seen at a point of the window, or else of the smallest drawn box around it. */
export function objectAt(picture, ids, x, y) {
  const idOf = (shape) => {
    const { id, nameOf } = shape.closest("[data-id], [data-name-of]")?.dataset ?? {};
    return ids.find((each) => spelling(each) === spelling(id ?? nameOf ?? ""));
  };
  const isSolid = (shape) => {
    const { opacity, fillOpacity } = getComputedStyle(shape);
    return opacity * fillOpacity >= SEE_THROUGH;
  };
  const seen = document.elementsFromPoint(x, y).find((shape) => idOf(shape) && isSolid(shape));
  if (seen) return idOf(seen);
  // The sky and its like are in the backdrop, so their groups hold an unpainted box and nothing more.
  const boxes = [...picture.querySelectorAll("[data-id] > rect:first-of-type:not([fill=none]:last-child)")]
    .map((shape) => ({ id: idOf(shape), box: shape.getBoundingClientRect() }))
    .filter(({ id, box }) => id && box.left <= x && x <= box.right && box.top <= y && y <= box.bottom);
  return boxes.sort((a, b) => a.box.width * a.box.height - b.box.width * b.box.height)[0]?.id;
}
