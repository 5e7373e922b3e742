// One step of a trace. It shows whatever figures the solver gives, so other people's solvers need nothing here.

import { html, svg } from "./dom.js";
import { figure, label, words } from "./text.js";

export function stepView(steps, at, cues) {
  const step = steps[at];
  const isNew = (name) => at > 0 && !steps[at - 1].imagined.includes(name);
  const acts = Object.entries(step.labels).sort();
  const names = new Set(steps.flatMap(({ numbers }) => Object.keys(numbers).sort()));
  names.delete("coherence");
  return [
    html(
      "div",
      { class: "chips" },
      cues.map((name) => label(name, "chip cue")),
      step.imagined.map((name) => label(name, isNew(name) ? "chip imagined new" : "chip imagined")),
    ),
    html(
      "p",
      { class: "hint acts" },
      `Iteration ${step.iteration}`,
      acts.map(([act, name]) => [` · ${words(act)} `, label(name)]),
    ),
    series(
      "coherence",
      steps.map(({ coherence }) => coherence),
      at,
    ),
    [...names].map((name) =>
      series(
        name,
        steps.map(({ numbers }) => numbers[name]),
        at,
      ),
    ),
    Object.keys(step.vectors).map((name) => bars(name, steps, at, cues)),
  ];
}

/** A figure over the whole search, scaled to its own range, with the present step marked. */
function series(name, values, at) {
  const known = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const x = (place) => (100 * place) / (values.length - 1);
  const y = (value) => (high > low ? (100 * (high - value)) / (high - low) : 50);
  const points = (shown) =>
    shown.flatMap((value, place) => (Number.isFinite(value) ? [x(place), y(value)] : [])).join(" ");
  const plot = () =>
    svg(
      "svg",
      {
        viewBox: "0 0 100 100",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `From ${figure(low)} to ${figure(high)}`,
      },
      svg("polyline", { class: "ahead", points: points(values) }),
      svg("polyline", { points: points(values.slice(0, at + 1)) }),
      Number.isFinite(values[at]) && svg("path", { d: `M${x(at)} ${y(values[at])}h0` }),
    );
  return row("series", words(name), values.length > 1 ? plot() : html("span"), values[at]);
}

/** A figure for each label, such as its activation, on one scale for the whole search. A cue's would dwarf the rest. */
function bars(name, steps, at, cues) {
  const ofPool = (vector) => vector?.values.filter((_, place) => !cues.includes(vector.labels[place])) ?? [];
  const all = steps.flatMap(({ vectors }) => ofPool(vectors[name])).filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...all), Math.max(0, ...all)];
  const scaled = (value) => (value - low) / (high - low || 1);
  const { labels, values } = steps[at].vectors[name];
  const bar = (member, place) => {
    if (cues.includes(member)) return null;
    const ends = { "--from": scaled(Math.min(0, values[place])), "--to": scaled(Math.max(0, values[place])) };
    const kind = place < steps[at].imagined.length ? "bar inside" : "bar";
    return row(kind, label(member), html("span", { class: "span", ...ends }), values[place]);
  };
  return [
    html("h3", {}, words(name), html("span", { class: "hint" }, " of the scene, then of the highest others")),
    labels.map(bar),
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
