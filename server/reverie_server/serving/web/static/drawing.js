// A scene as a graph. A link is two arrows, back to back: the one that points at b from a is P(b|a).

import { byId, fill, html, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { go } from "./state.js";
import { label, printable, probability } from "./text.js";

const frame = byId("drawing");
let drawn = [];

/** Draw a ScoreResponse whose first labels are cues, picking out the links of the label `focus`. */
export function draw(score, cues, focus) {
  const width = Math.floor(frame.clientWidth);
  const wanted = [score, cues, focus, width];
  if (!width || wanted.every((part, at) => part === drawn[at])) return;
  drawn = wanted;

  const { labels, probabilities } = score;
  const { height, nodes, crowded, wheel } = layOut(labels, width);
  const picked = labels.includes(focus) ? labels.indexOf(focus) : crowded ? 0 : -1;
  const p = (from, to) => probabilities[from * labels.length + to];
  const [faintArrows, faintGaps, strong, figures] = [[], [], [], []];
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
      if (lit && (!crowded || picked === a)) figures.push(figureOn(line, p(a, b), to));
    }
  }

  const focused = [...frame.querySelectorAll(".node")].indexOf(document.activeElement);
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
  const layers = [faint, strong, figures, buttons];
  fill(
    frame,
    svg(
      "svg",
      { viewBox, height, class: wheel && "wheel", role: "group", "aria-label": "The scene" },
      layers,
    ),
  );
  buttons[focused]?.focus();
  showLegend(score, Math.max(picked, 0), crowded);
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

/** Near the arrow's head, or beside the label where lines lie too close together. */
function figureOn({ length, at }, p, to) {
  const transform = to.figureAt ?? `translate(${at(length - Math.min(52, length * 0.27))})`;
  return svg("text", { class: "figure", transform }, probability(p));
}

function nodeButton({ x, y, shapes }, name, isCue, isPicked) {
  const pick = (event) => {
    event.preventDefault();
    go({ focus: isPicked ? "" : name });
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

/** Explain the drawing by one of its own arrows. */
function showLegend({ labels, probabilities }, from, crowded) {
  const row = probabilities.slice(from * labels.length, (from + 1) * labels.length);
  const to = row.indexOf(Math.max(...row));
  const share = `${Number((100 * row[to]).toPrecision(2))}%`;
  fill(
    byId("legend"),
    row[to] > 0 &&
      html(
        "span",
        {},
        html("i", { class: "key" }),
        [
          `${probability(row[to])} from `,
          label(labels[from]),
          " to ",
          label(labels[to]),
          `: ${share} of images with `,
        ],
        [label(labels[from]), " have ", label(labels[to])],
      ),
    html("span", {}, html("i", { class: "key missing" }), "never in one image"),
    html(
      "span",
      {},
      crowded
        ? ["Figures are for the arrows from ", label(labels[from]), ". Select another label."]
        : "Select a label to pick out its links.",
    ),
  );
}
