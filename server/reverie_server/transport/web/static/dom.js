// Making elements. Text goes in as text nodes only, so no label can become markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

/** `on…` adds a listener and `--…` sets a CSS variable. False, null and undefined are left out. */
function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!present(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

const present = (value) => value !== false && value !== null && value !== undefined;

export const button = (onclick, ...children) => html("button", { onclick }, children);

const sourcesOf = new WeakMap();

/** Fill an element with what `make` returns, unless it was last made from the same sources. */
export function redraw(element, sources, make) {
  const last = sourcesOf.get(element);
  if (last?.length === sources.length && last.every((source, at) => source === sources[at])) return;
  sourcesOf.set(element, sources);
  fill(element, make());
}

export const say = (element, text) => redraw(element, [text], () => text || null);
