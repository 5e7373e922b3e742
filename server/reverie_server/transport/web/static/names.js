// Keeping a picture's names legible when it is shown small, as on a phone.

const LEAST_PIXELS = 11; // of a name's font
const MOST_GROWTH = 2.2;
const SHARES = [0, 1, 0.5]; // of a name's growth that go left, or up

const boxOf = (group) =>
  ["x", "y", "width", "height"].map((name) => Number(group.querySelector("rect").getAttribute(name)));

function shareCovered([x, y, width, height], [left, top, across, down]) {
  const common = (start, length, other, span) =>
    Math.max(0, Math.min(start + length, other + span) - Math.max(start, other));
  return (common(x, width, left, across) * common(y, height, top, down)) / (width * height);
}

/** Enlarge each name for a picture so many pixels wide, in the direction where it hides least. */
export function withLegibleNames(picture, pixels) {
  const { width: right, height: bottom } = picture.viewBox.baseVal;
  const growth = Math.min((LEAST_PIXELS * right) / pixels / picture.getAttribute("font-size"), MOST_GROWTH);
  if (growth <= 1) return picture;
  const regions = [...picture.querySelectorAll("[data-label]")].map(boxOf);
  // The caption is the one other group that holds text of its own.
  const names = [...picture.querySelectorAll("[data-name-of], :scope > g:not([data-id]):has(> text)")];
  const boxes = names.map(boxOf);
  names.forEach((name, place) => {
    const [x, y, width, height] = boxes[place];
    if (width * growth > right) return;
    const grown = (start, length, share, end) =>
      Math.max(0, Math.min(start - share * length * (growth - 1), end - length * growth));
    const spots = SHARES.flatMap((left) =>
      SHARES.map((up) => [
        grown(x, width, left, right),
        grown(y, height, up, bottom),
        width * growth,
        height * growth,
      ]),
    );
    const hidden = (others, spot) => others.reduce((sum, other) => sum + shareCovered(other, spot), 0);
    const costs = spots.map((spot) => 10 * hidden(boxes.toSpliced(place, 1), spot) + hidden(regions, spot));
    const [left, top] = (boxes[place] = spots[costs.indexOf(Math.min(...costs))]);
    for (const part of name.querySelectorAll("rect, text")) {
      part.setAttribute("transform", `translate(${left - x * growth} ${top - y * growth}) scale(${growth})`);
    }
  });
  return picture;
}
