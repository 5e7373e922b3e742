// The objects that the user has fixed. In the address, a pin is xmin,ymin,xmax,ymax,id.

import { go, labelKey, read } from "./state.js";

/** Return a pin's id and box, or undefined if it is malformed. */
export function pinIn(text) {
  const parts = text.split(",");
  const [left, top, right, bottom] = parts.map(Number);
  const id = labelKey(parts.slice(4).join(","));
  const isBox = 0 <= left && left < right && right <= 1 && 0 <= top && top < bottom && bottom <= 1;
  return id && isBox ? [id, [left, top, right, bottom]] : undefined;
}

export const pinsOf = (state) => new Map(state.pins.map(pinIn).filter(Boolean));

export const pin = (id, box) => go({ pins: [...pinsBut(id), [...box, id].join(",")] });

export const release = (id) => go({ pins: pinsBut(id) });

const pinsBut = (id) => read().pins.filter((text) => pinIn(text)?.[0] !== labelKey(id));
