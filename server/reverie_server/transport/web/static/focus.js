// Keeps the keyboard's place when the control that has it is redrawn or goes away.

let path = []; // the focused control, then its ancestors

addEventListener(
  "focusin",
  (event) => (path = event.composedPath().filter((node) => node instanceof Element)),
);
addEventListener("pointerdown", ({ target }) => path[0]?.contains(target) || (path = []));

const isShown = (element) => element.getClientRects().length > 0;

/** Give the focus to the lost control's successor, or else to the part of the page that held it. */
export function keepFocus() {
  const [lost] = path;
  if (!lost || isShown(lost) || ![lost, document.body].includes(document.activeElement)) return;
  const around = path.find(isShown);
  const successor = [...around.querySelectorAll(lost.localName)].find(
    (control) => isShown(control) && control.textContent === lost.textContent,
  );
  const part = around.closest("section, main") ?? document.querySelector("main");
  if (!successor) part.tabIndex = -1;
  (successor ?? part).focus({ preventScroll: true });
}
