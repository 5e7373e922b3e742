// A scene as a graph. A link is two arrows, back to back: the one that points at b from a is P(b|a).

import { byId, redraw, svg } from "./dom.js";
import { showLegend } from "./legend.js";
import { placeNodes } from "./nodes.js";
import { amend } from "./state.js";
import { printable, probability } from "./text.js";

const FIGURE = { width: 30, height: 15 }; // pixels that one needs to itself
const ASIDE = [0, 9, -9, 18, -18, 26, -26]; // how far from its arrow a figure may stand
const frame = byId("drawing");

/** Draw a ScoreResponse whose first labels are cues, picking out the links of the label `focus`. */
export function draw(score, cues, focus) {
  const width = Math.floor(frame.clientWidth);
  if (width) redraw(frame, [score, cues, focus, width], () => drawing(score, cues, focus, width));
}

function drawing(score, cues, focus, width) {
  const { labels, probabilities } = score;
  const { height, nodes, crowded, wheel } = placeNodes(labels, width);
  const picked = labels.includes(focus) ? labels.indexOf(focus) : crowded ? 0 : -1;
  const p = (from, to) => probabilities[from * labels.length + to];
  const [faintArrows, faintGaps, strong, figured] = [[], [], [], []];
  for (const [a, from] of nodes.entries()) {
    for (const [b, to] of nodes.entries()) {
      if (a === b) continue;
      const lit = picked < 0 || picked === a || picked === b;
      const line = between(from, to);
      const layer = lit ? strong : p(a, b) ? faintArrows : faintGaps;
      const title = svg(
        "title",
        {},
        `P(${printable(labels[b])} | ${printable(labels[a])}) = ${p(a, b).toPrecision(3)}`,
      );
      if (p(a, b) === 0) {
        if (a < b)
          layer.push(svg("path", { class: "missing", d: `M${line.at(0)}L${line.at(line.length)}` }, title));
        continue;
      }
      layer.push(arrow(line, p(a, b), crowded, title));
      if (lit && (!crowded || picked === a)) figured.push({ line, p: p(a, b), to });
    }
  }

  const buttons = nodes.map((node, place) => nodeButton(node, labels[place], place < cues, place === picked));
  const viewBox = [-width / 2, -height / 2, width, height].join(" ");
  // Unless a label was asked for, missing links show as strongly as their number allows.
  const missing = labels.includes(focus)
    ? 0.16
    : Math.min(0.9, width / 260 / Math.sqrt(score.missing_pairs.length));
  const faint = [
    svg("g", { opacity: Math.min(0.35, 4 / labels.length) }, faintArrows),
    svg("g", { opacity: missing }, faintGaps),
  ];
  const layers = [faint, strong, figures(figured, nodes, width, height), buttons];
  showLegend(score, Math.max(picked, 0), crowded);
  return svg(
    "svg",
    { viewBox, height, class: wheel && "wheel", role: "group", "aria-label": "The scene's links" },
    layers,
  );
}

/** The line from one node's edge to another's. `at` is a point so far along it, and so far to its side. */
function between(from, to) {
  const distance = Math.hypot(to.x - from.x, to.y - from.y);
  const [dx, dy] = [(to.x - from.x) / distance, (to.y - from.y) / distance];
  const start = from.reach(dx, dy);
  return {
    length: Math.max(0, distance - start - to.reach(dx, dy)),
    at: (along, aside = 0) => [
      from.x + dx * (start + along) - dy * aside,
      from.y + dy * (start + along) + dx * aside,
    ],
  };
}

function arrow({ length, at }, p, crowded, title) {
  const shaft = 0.4 + p * (crowded ? 1.3 : 2.2);
  const head = shaft + (crowded ? 1.6 : 2.6);
  const neck = Math.max(length / 2, length - 2.2 * head);
  const side = (sign) => [at(length / 2, sign * shaft), at(neck, sign * shaft), at(neck, sign * head)];
  const points = [...side(1), at(length), ...side(-1).reverse()].join(" ");
  return svg("polygon", { class: "arrow", points, "--share": p }, title);
}

/** Each goes near its arrow's head, where it covers nothing else. On a wheel it has a place by its label. */
function figures(arrows, nodes, width, height) {
  const taken = [...nodes];
  const isFree = ([x, y]) =>
    Math.abs(x) <= (width - FIGURE.width) / 2 &&
    Math.abs(y) <= (height - FIGURE.height) / 2 &&
    taken.every(
      (other) =>
        Math.abs(x - other.x) >= (FIGURE.width + other.width) / 2 ||
        Math.abs(y - other.y) >= (FIGURE.height + other.height) / 2,
    );
  const placeOn = ({ length, at }) => {
    const best = length - Math.min(52, length * 0.27);
    const steps = Array.from({ length: length / 4 }, (_, step) => length / 2 + 2 * step);
    steps.sort((a, b) => Math.abs(a - best) - Math.abs(b - best));
    const spot = ASIDE.flatMap((aside) => steps.map((along) => at(along, aside))).find(isFree);
    if (spot) taken.push({ x: spot[0], y: spot[1], ...FIGURE });
    return spot && `translate(${spot})`;
  };
  // The shortest arrows have the fewest places to choose from, so they choose first.
  return arrows
    .toSorted((a, b) => a.line.length - b.line.length)
    .map(({ line, p, to }) => {
      const transform = to.figureAt ?? placeOn(line);
      return transform && svg("text", { class: "figure", transform }, probability(p));
    });
}

function nodeButton({ x, y, shapes }, name, isCue, isPicked) {
  const pick = (event) => {
    event.preventDefault();
    amend({ focus: isPicked ? "" : name });
  };
  return svg(
    "g",
    {
      class: isCue ? "node cue" : "node",
      transform: `translate(${x} ${y})`,
      role: "button",
      tabindex: 0,
      "aria-pressed": String(isPicked),
      onclick: pick,
      onkeydown: (event) => ["Enter", " "].includes(event.key) && pick(event),
    },
    svg("title", {}, printable(name)),
    shapes,
  );
}
