// One step of a trace. It shows whatever figures the solver gives, so other people's solvers need nothing here.

import { html, svg } from "./dom.js";
import { flips, positionOf, returnsToBest, unitOf } from "./ending.js";
import { chips, count, figure, hint, label, spaced } from "./text.js";

const MOST_JOINED = 60; // steps; a line through more would be a block of ink
const LIMITS = { coherence: "threshold", change: "tolerance" }; // the parameter that a figure is held against
const MEANINGS = new Map([
  ["coherence", "the mean chance of one label, given another"],
  ["best_coherence", "the highest coherence so far"],
  ["best_fitness", "the best candidate's coherence, plus 2 for each pair of its labels that share an image"],
  ["diversity", "the share of the candidates that differ"],
  ["change", "how far an activation moved in this one iteration, on average"],
  ["chance", "the chance that some image holds the whole scene"],
  ["expected_images", "how many images probably hold it"],
  ["certain_images", "how many images must hold it"],
  ["rivals", "how many labels someone who saw only the imagined ones would guess before the cue"],
]);

export function stepView(trace, at) {
  const { steps, scene } = trace;
  const step = steps[at];
  // What a step changed makes sense only beside the step just before it, which a thinned trace lacks.
  const before = steps[at - 1]?.index === step.index - 1 && steps[at - 1];
  const isNew = (name) => before && !before.imagined.includes(name);
  const acts = before || at === 0 ? Object.entries(step.labels).sort() : [];
  const names = new Set(["coherence", ...steps.flatMap(({ numbers }) => Object.keys(numbers).sort())]);
  const isJoined = steps.length <= MOST_JOINED && !flips(trace);
  const isReturn = returnsToBest(trace) && step === steps.at(-1);
  const plot = (name) => {
    const values = steps.map(({ coherence, numbers }) => (name === "coherence" ? coherence : numbers[name]));
    return series(name, values, at, isJoined, scene.parameters[LIMITS[name]]);
  };
  return [
    html(
      "div",
      { class: "chips" },
      chips(scene.cues, "cue"),
      step.imagined.map((name) => label(name, isNew(name) ? "chip imagined new" : "chip imagined")),
    ),
    html(
      "p",
      { class: "hint acts" },
      isReturn ? "Back to the best scene seen" : `After ${count(positionOf(step, scene), unitOf(scene))}`,
      acts.map(([act, name]) => [` · ${spaced(act)} `, label(name)]),
    ),
    [...names].map(plot),
    Object.keys(step.vectors).map((name) => bars(name, steps, at)),
  ];
}

/** A figure over the whole search, scaled to its own range and its limit, with the present step marked. */
function series(name, values, at, isJoined, limit) {
  const known = [...values, limit].filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const varies = high > low && figure(high) !== figure(low);
  const x = (place) => (values.length > 1 ? (100 * place) / (values.length - 1) : 50);
  const y = (value) => (varies ? (100 * (high - value)) / (high - low) : 50);
  const path = (kind, from, to) => {
    const points = values.flatMap((value, place) =>
      place >= from && place <= to && Number.isFinite(value) ? `${x(place)} ${y(value)}` : [],
    );
    const d = points.map((point, nth) => `${isJoined && nth ? "L" : "M"}${point}h0`).join("");
    return svg("path", { class: kind, d });
  };
  const hasLimit = Number.isFinite(limit);
  const plot = svg(
    "svg",
    {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `From ${figure(low)} to ${figure(high)}`,
    },
    hasLimit && svg("path", { class: "limit", d: `M0 ${y(limit)}H100` }),
    [path("ahead", at, Infinity), path("past", 0, at), path("now", at, at)],
  );
  const ends = html(
    "span",
    { class: "ends" },
    varies && [high, low].map((end) => html("small", {}, figure(end))),
  );
  const title = [spaced(name), hasLimit && html("small", { class: "warning" }, `${LIMITS[name]} ${limit}`)];
  const meaning = MEANINGS.has(name) && html("small", { class: "meaning" }, MEANINGS.get(name));
  return [row("series", title, html("span", {}, ends, plot), values[at]), meaning];
}

/** A figure for each label, such as its activation, on one scale for the whole search. */
function bars(name, steps, at) {
  const all = steps.flatMap(({ vectors }) => vectors[name]?.values ?? []).filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...all), Math.max(0, ...all)];
  const scaled = (value) => (value - low) / (high - low || 1);
  const { labels, values, tied } = steps[at].vectors[name];
  const bar = (value, place) => {
    const ends = { "--from": scaled(Math.min(0, value)), "--to": scaled(Math.max(0, value)) };
    const kind = place < steps[at].imagined.length ? "bar inside" : "bar";
    return row(kind, label(labels[place]), html("span", { class: "span", ...ends }), value);
  };
  const ties = `${count(tied, "label")} tie at the scene's lowest ${spaced(name)}, so the seed chose among them.`;
  return [
    html("h3", {}, spaced(name), hint(" of the scene, then of the highest others")),
    html("p", { class: "hint ties" }, tied ? ties : "No tie decides the scene."),
    values.map(bar),
  ];
}

const row = (kind, name, plot, value) =>
  html(
    "div",
    { class: `plotted ${kind}` },
    html("span", {}, name),
    plot,
    html("b", {}, value === undefined ? "" : figure(value)),
  );
