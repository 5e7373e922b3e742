// What the drawing of links means, explained by one of its own arrows.

import { byId, fill, html } from "./dom.js";
import { label, probability } from "./text.js";

/** The example is the strongest arrow from the label at the place `from`. */
export function showLegend({ labels, probabilities }, from, crowded) {
  const row = probabilities.slice(from * labels.length, (from + 1) * labels.length);
  const p = Math.max(...row);
  const [a, b] = [labels[from], labels[row.indexOf(p)]];
  const example = [
    [`${probability(p)} from `, label(a), " to ", label(b)],
    [`: ${Number((100 * p).toPrecision(2))}% of images with `, label(a), " have ", label(b)],
  ];
  const advice = crowded
    ? ["Figures are for the arrows from ", label(a), ". Select another label."]
    : "Select a label to pick out its links.";
  fill(
    byId("legend"),
    p > 0 && html("span", {}, html("i", { class: "key" }), example),
    html("span", {}, html("i", { class: "key missing" }), "never in one image"),
    html("span", {}, advice),
  );
}
