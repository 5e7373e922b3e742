// Where labels go in the drawing of links, in pixels from its centre, so that text keeps its size at any width.

import { svg } from "./dom.js";
import { printable } from "./text.js";

const PILL_HEIGHT = 30;
const SPOKE = { figure: 18, label: 32 }; // distances outwards from a node
const ruler = document.createElement("canvas").getContext("2d");

/** Return the height, whether every link has room for its figures, and each label's place and shapes. */
export function placeNodes(labels, width) {
  const narrow = width < 480;
  if (labels.length > (narrow ? 6 : 8)) return { crowded: true, ...spokes(labels, width, narrow) };
  return { crowded: labels.length > (narrow ? 5 : 6), ...pills(labels, width, narrow) };
}

/** A few labels, written across, on an ellipse. */
function pills(labels, width, narrow) {
  const height = labels.length === 2 ? 200 : narrow ? 360 : 410;
  const room = Math.min(190, width / (labels.length > 6 ? 5.4 : 3.2));
  const texts = labels.map((name) => fitted(name, narrow ? 13 : 15, labels.length === 2 ? width - 40 : room));
  const widest = Math.max(...texts.map((text) => text.width));
  const turns = labels.map((_, place) => (2 * Math.PI * place) / labels.length);
  const [right, lowest] = [Math.max(0.5, ...turns.map(Math.sin)), Math.min(...turns.map(Math.cos))];
  const across = Math.min((width - widest - 28) / 2 / right, 290);
  const down = (height - PILL_HEIGHT - 8) / (1 - lowest);
  // On a phone they go right to the sides, or the lowest two would leave no room for the link between them.
  const sideways = (turn) => (narrow ? right * Math.round(Math.sin(turn)) : Math.sin(turn));
  const nodes = texts.map(({ text, width, size }, place) => {
    const [a, b] = [width / 2 + 11, PILL_HEIGHT / 2];
    return {
      x: across * sideways(turns[place]),
      y: down * ((1 + lowest) / 2 - Math.cos(turns[place])),
      width: 2 * a,
      height: 2 * b,
      reach: (dx, dy) => Math.min((a + 2) / Math.abs(dx), (b + 3) / Math.abs(dy)),
      shapes: [
        svg("rect", { x: -a, y: -b, width: 2 * a, height: 2 * b, rx: 10 }),
        svg("text", { "text-anchor": "middle", "font-size": size }, text),
      ],
    };
  });
  return { height, nodes };
}

/** Many labels, as the spokes of a wheel. */
function spokes(labels, width, narrow) {
  const side = Math.min(width, 620);
  const texts = labels.map((name) => fitted(name, narrow ? 11 : 13, side * (narrow ? 0.17 : 0.19)));
  const radius = side / 2 - SPOKE.label - 3 - Math.max(...texts.map((text) => text.width));
  const nodes = texts.map(({ text, width, size }, place) => {
    const degrees = (360 * place) / labels.length - 90;
    const left = degrees > 90;
    const upright = `rotate(${left ? degrees - 180 : degrees})`;
    const outwards = (distance) =>
      [Math.cos, Math.sin].map((part) => distance * part((degrees * Math.PI) / 180));
    const [x, y] = outwards(radius);
    const target = { class: "target", x: -6, y: -8, width: width + SPOKE.label + 9, height: 16, rx: 6 };
    const transform = `translate(${outwards(SPOKE.label)}) ${upright}`;
    return {
      x,
      y,
      reach: () => 6,
      figureAt: `translate(${outwards(radius + SPOKE.figure)}) ${upright}`,
      shapes: [
        svg("rect", { ...target, transform: `rotate(${degrees})` }),
        svg("circle", { r: narrow ? 3.5 : 4.5 }),
        svg("text", { "text-anchor": left ? "end" : "start", "font-size": size, transform }, text),
      ],
    };
  });
  return { height: side, nodes, wheel: true };
}

function fitted(name, size, room) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  let text = printable(name);
  const letters = [...text].slice(0, 60);
  while (ruler.measureText(text).width > room && letters.pop()) text = `${letters.join("")}…`;
  return { text, size, width: ruler.measureText(text).width };
}
