// When the page is redrawn.

const LONGEST_PRESS = 2000; // milliseconds, in case a press's end is never reported
let draw, isDue, press;

export function drawWith(drawPage) {
  draw = drawPage;
}

/** Redraw soon, once for any number of changes. */
export function refresh() {
  document.body.toggleAttribute("data-working", true);
  if (!isDue) queueMicrotask(drawIfDue);
  isDue = true;
}

function drawIfDue() {
  if (!isDue || press) return;
  isDue = false;
  draw();
}

// Drawings are made for their width.
let width = document.body.clientWidth;
new ResizeObserver(() => {
  if (document.body.clientWidth !== width) requestAnimationFrame(refresh);
  width = document.body.clientWidth;
}).observe(document.body);

// A click is lost if its target moves or is replaced while the button is down, so redrawing waits for it.
addEventListener("pointerdown", ({ button, target }) => {
  if (button === 0 && !target.closest("select, [data-dragged]")) waitFor(LONGEST_PRESS);
});
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => press && waitFor(0));

function waitFor(milliseconds) {
  clearTimeout(press);
  press = setTimeout(() => {
    press = undefined;
    drawIfDue();
  }, milliseconds);
}
