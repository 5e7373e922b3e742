// Moving and resizing the picture's objects, by pointer or by keyboard.

import { byId, html, redraw } from "./dom.js";
import { objectAt } from "./hits.js";
import { pin, release } from "./pins.js";
import { refresh } from "./schedule.js";
import { printable } from "./text.js";

const KEY_STEP = 0.02; // of the picture's side
const LEAST_SIDE = 0.01;
const LEAST_DRAG = 4; // pixels; less is a click
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const frame = byId("picture");
let [objects, handles] = [new Map(), new Map()];
let drag, tapped;

/** The id and box that are being moved. They join the address when they are let go. */
export let held;

/** Lay a handle over each object. The handles outlast the drawing, so they keep the focus as it changes. */
export function showHandles(layout, pins) {
  const { labels } = layout.description;
  const drawn = layout.objects
    .filter(({ label }) => !layout.caption.includes(label))
    .sort((a, b) => labels.indexOf(a.label) - labels.indexOf(b.label) || a.id.localeCompare(b.id));
  objects = new Map(drawn.map((each) => [each.id, { ...each, box: pins.get(each.id) ?? each.box }]));
  const ids = [...objects.keys()];
  redraw(byId("handles"), ids, () => [
    ...(handles = new Map(ids.map((id) => [id, makeHandle(id)]))).values(),
  ]);
  for (const [id, handle] of handles) {
    ["--left", "--top", "--right", "--bottom"].forEach((side, at) =>
      handle.style.setProperty(side, objects.get(id).box[at]),
    );
    handle.ariaPressed = pins.has(id);
  }
}

function makeHandle(id) {
  const onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const by = ARROWS[event.key]?.map((direction) => direction * KEY_STEP);
    if (by) hold(id, (event.shiftKey ? resized : moved)(objects.get(id), ...by));
    else if (["Delete", "Backspace"].includes(event.key)) release(id);
    else return;
    event.preventDefault();
  };
  const onclick = ({ currentTarget: handle, detail: clicks }) => {
    if (clicks) return; // a pointer drags, and only Enter or the space bar toggles
    if (handle.ariaPressed === "true") release(id);
    else pin(id, moved(objects.get(id), 0, 0));
  };
  const names = { "aria-label": `Pin ${printable(id)}`, "aria-describedby": "picture-help" };
  return html(
    "button",
    { class: "handle", value: id, ...names, onkeydown, onkeyup: letGo, onblur: letGo, onclick },
    html("span", { class: "corner" }),
  );
}

frame.addEventListener("pointerdown", ({ button, target, clientX, clientY, pointerId, pointerType }) => {
  if (button !== 0 || byId("handles").hidden) return;
  const resizing = target.closest(".handle")?.value;
  const id = resizing ?? objectAt(frame, [...objects.keys()], clientX, clientY);
  // A finger drags only what it has tapped. Elsewhere it scrolls the page.
  if (id === undefined || (pointerType === "touch" && handles.get(id) !== document.activeElement)) {
    tapped = id;
    return deselect();
  }
  select(id);
  frame.setPointerCapture(pointerId);
  drag = { object: objects.get(id), change: resizing ? resized : moved, clientX, clientY, pointerId };
});
frame.addEventListener("touchstart", (event) => drag && event.preventDefault(), { passive: false });
frame.addEventListener("mousedown", (event) => event.preventDefault()); // or it would take the handle's focus
frame.addEventListener("pointermove", ({ clientX, clientY, pointerId }) => {
  if (drag?.pointerId !== pointerId) return;
  const [dx, dy] = [clientX - drag.clientX, clientY - drag.clientY];
  if (!held && Math.hypot(dx, dy) < LEAST_DRAG) return;
  hold(drag.object.id, drag.change(drag.object, dx / frame.clientWidth, dy / frame.clientHeight));
});
frame.addEventListener("pointerup", ({ pointerType }) => {
  if (held && pointerType === "touch") deselect();
  else select(tapped);
  endPress();
});
frame.addEventListener("pointercancel", () => {
  held = undefined;
  endPress();
  refresh();
});

const select = (id) => handles.get(id)?.focus({ preventScroll: true });

const deselect = () => frame.querySelector(":focus")?.blur();

function endPress() {
  drag = tapped = undefined;
  letGo();
}

function hold(id, box) {
  held = [id, box];
  refresh();
}

function letGo() {
  if (held) pin(...held);
  held = undefined;
}

const within = (value, least, most) => Math.min(Math.max(value, least), most);
const rounded = (box) => box.map((side) => Number(side.toFixed(3)));
const sidesOf = ([left, top, right, bottom]) => [right - left, bottom - top];

function moved({ box }, dx, dy) {
  const [width, height] = sidesOf(box).map((side) => Math.max(side, LEAST_SIDE));
  const [x, y] = [within(box[0] + dx, 0, 1 - width), within(box[1] + dy, 0, 1 - height)];
  return rounded([x, y, x + width, y + height]);
}

/** A thing keeps its shape, so its corner goes to the nearest point of its diagonal. Stuff has no shape. */
function resized(object, dx, dy) {
  const box = moved(object, 0, 0);
  const [[left, top], [width, height]] = [box, sidesOf(box)];
  const least = [LEAST_SIDE / width, LEAST_SIDE / height];
  const most = [(1 - left) / width, (1 - top) / height];
  const along = 1 + (dx * width + dy * height) / (width ** 2 + height ** 2);
  const [across, down] =
    object.sort === "stuff"
      ? [1 + dx / width, 1 + dy / height].map((scale, at) => within(scale, least[at], most[at]))
      : Array(2).fill(within(along, Math.max(...least), Math.min(...most)));
  return rounded([left, top, left + across * width, top + down * height]);
}
