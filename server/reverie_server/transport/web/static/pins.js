// The boxes that the user has fixed. In the address, a pin is xmin,ymin,xmax,ymax,label.

import { go, labelKey, read } from "./state.js";

/** Return a pin's label and box, or undefined if it is malformed. */
export function pinIn(text) {
  const parts = text.split(",");
  const [left, top, right, bottom] = parts.map(Number);
  const label = labelKey(parts.slice(4).join(","));
  const isBox = 0 <= left && left < right && right <= 1 && 0 <= top && top < bottom && bottom <= 1;
  return label && isBox ? [label, [left, top, right, bottom]] : undefined;
}

export const pinsOf = (state) => new Map(state.pins.map(pinIn).filter(Boolean));

export const pin = (label, box) => go({ pins: [...pinsBut(label), [...box, label].join(",")] });

export const release = (label) => go({ pins: pinsBut(label) });

const pinsBut = (label) => read().pins.filter((text) => pinIn(text)?.[0] !== labelKey(label));
