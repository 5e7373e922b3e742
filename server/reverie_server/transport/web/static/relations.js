// The relations that a layout shows, each with how often the corpus agrees.

import { html } from "./dom.js";
import { count, hint, label, meter, percent } from "./text.js";

const RELATIONS = { above: "is above", inside: "is inside", beside: "is beside", larger: "is larger than" };
const MOST_RELATIONS = 100;

/** Where things are comes before how large they are, and then what most images bear out. */
export function relationList({ relations }) {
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
