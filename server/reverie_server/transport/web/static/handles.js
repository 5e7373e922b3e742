// Moving and resizing the picture's boxes, by pointer or by keyboard.

import { byId, html, redraw } from "./dom.js";
import { pin, release } from "./pins.js";
import { refresh } from "./schedule.js";
import { printable } from "./text.js";

const KEY_STEP = 0.02; // of the picture's side
const LEAST_SIDE = 0.02;
const LEAST_DRAG = 4; // pixels; less is a click
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const frame = byId("picture");
let order, boxes, handles, drag;

/** The label and box that are being moved. They join the address when they are let go. */
export let held;

/** Lay a handle over each region. The handles outlast the drawing, so they keep the focus as it changes. */
export function showHandles(layout, pins) {
  const labels = layout.regions.map(({ label }) => label);
  redraw(byId("handles"), labels, () => [
    ...(handles = new Map(labels.map((label) => [label, makeHandle(label)]))).values(),
  ]);
  order = layout.order;
  boxes = new Map(layout.regions.map(({ label, box }) => [label, pins.get(label) ?? box]));
  for (const [label, handle] of handles) {
    ["--left", "--top", "--right", "--bottom"].forEach((side, at) =>
      handle.style.setProperty(side, boxes.get(label)[at]),
    );
    handle.ariaPressed = pins.has(label);
  }
}

function makeHandle(label) {
  const onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const by = ARROWS[event.key]?.map((direction) => direction * KEY_STEP);
    if (by) hold(label, (event.shiftKey ? resized : moved)(boxes.get(label), ...by));
    else if (["Delete", "Backspace"].includes(event.key)) release(label);
    else return;
    event.preventDefault();
  };
  const onclick = ({ currentTarget: handle, detail: clicks }) => {
    if (clicks) return; // a pointer drags, and only Enter or the space bar toggles
    if (handle.ariaPressed === "true") release(label);
    else pin(label, moved(boxes.get(label), 0, 0));
  };
  const names = { "aria-label": `Pin ${printable(label)}`, "aria-describedby": "picture-help" };
  const corner = html("span", { class: "corner", onpointerdown: (event) => grab(event, label, resized) });
  return html(
    "button",
    { class: "handle", ...names, onkeydown, onkeyup: letGo, onblur: letGo, onclick },
    corner,
  );
}

const labelAt = (target) => {
  for (const kind of ["[data-label]", "[data-name-of]"]) {
    // By place, because the drawing spells out a label's control characters.
    const place = [...frame.querySelectorAll(kind)].indexOf(target.closest(kind));
    if (place >= 0) return order[place];
  }
};

frame.addEventListener("pointerdown", (event) => grab(event, labelAt(event.target), moved));
frame.addEventListener("mousedown", (event) => event.preventDefault()); // or it would take the handle's focus
frame.addEventListener("pointermove", ({ clientX, clientY, pointerId }) => {
  if (drag?.pointerId !== pointerId) return;
  const [dx, dy] = [clientX - drag.clientX, clientY - drag.clientY];
  if (!held && Math.hypot(dx, dy) < LEAST_DRAG) return;
  hold(drag.label, drag.change(drag.box, dx / frame.clientWidth, dy / frame.clientHeight));
});
frame.addEventListener("pointercancel", () => {
  // The finger is scrolling the page, and meant nothing by the box that it landed on.
  held = undefined;
  handles?.get(drag?.label)?.blur();
  refresh();
});
frame.addEventListener("lostpointercapture", () => {
  drag = undefined;
  letGo();
});

function grab({ button, clientX, clientY, pointerId }, label, change) {
  if (button !== 0 || label === undefined) return;
  handles.get(label).focus({ preventScroll: true });
  frame.setPointerCapture(pointerId);
  drag = { label, change, box: boxes.get(label), clientX, clientY, pointerId };
}

function hold(label, box) {
  held = [label, box];
  refresh();
}

function letGo() {
  if (held) pin(...held);
  held = undefined;
}

const within = (value, least, most) => Math.min(Math.max(value, least), most);
const rounded = (box) => box.map((side) => Number(side.toFixed(3)));

function moved([left, top, right, bottom], dx, dy) {
  const [width, height] = [Math.max(right - left, LEAST_SIDE), Math.max(bottom - top, LEAST_SIDE)];
  const [x, y] = [within(left + dx, 0, 1 - width), within(top + dy, 0, 1 - height)];
  return rounded([x, y, x + width, y + height]);
}

const resized = ([left, top, right, bottom], dx, dy) =>
  rounded([left, top, within(right + dx, left + LEAST_SIDE, 1), within(bottom + dy, top + LEAST_SIDE, 1)]);
