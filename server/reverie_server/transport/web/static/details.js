// What a sentence says beyond its labels. In the address, a detail is a subject, a verb and the rest,
// as in cat,count,2 or car,colour,red or person,kind,woman or cat#2,under,table.

// Each of these verbs fills a map of a Description. Any other is a relation.
const MAPS = new Map(Object.entries({ count: "counts", colour: "colours", kind: "kinds" }));
const NUMBER = /#(\d+)$/;

const written = (...parts) => parts.map((part) => `${part}`.replace(/[%,]/g, encodeURIComponent)).join(",");

export const partsOf = (detail) =>
  detail.split(",").map((part) => part.replace(/%2[5C]/g, decodeURIComponent));

const labelOf = (name) => name.replace(NUMBER, "");

/** Return the labels and ids that a detail is about. */
function namesIn(detail) {
  const [subject, verb, ...others] = partsOf(detail);
  return MAPS.has(verb) ? [subject] : [subject, ...others];
}

/** Return a Description's details. A label that is no cue is kept by its count. */
export function detailsOf(description, cues) {
  const uncued = description.labels.filter((label) => !cues.includes(label)).map((label) => [label, 1]);
  const maps = { ...description, counts: { ...Object.fromEntries(uncued), ...description.counts } };
  return [
    ...[...MAPS].flatMap(([verb, map]) =>
      Object.keys(maps[map])
        .sort()
        .map((name) => written(name, verb, maps[map][name])),
    ),
    ...description.relations.map(({ subject, relation, others }) => written(subject, relation, ...others)),
  ];
}

/** Return the Description that details make, without its empty parts. */
export function descriptionOf(details, absent) {
  const description = absent.length ? { absent } : {};
  for (const [subject, verb, ...others] of details.map(partsOf)) {
    const map = MAPS.get(verb);
    const value = verb === "count" ? Number(others[0]) || others[0] : others[0];
    if (map) description[map] = { ...description[map], [subject]: value };
    else (description.relations ??= []).push({ subject, relation: verb, others });
  }
  return Object.keys(description).length ? description : undefined;
}

/** Add later details. They replace what was said of the same matter, and of objects that are no more. */
export function updated(details, later) {
  const matter = (detail) => {
    const [subject, verb] = partsOf(detail);
    return written(labelOf(subject), MAPS.get(verb));
  };
  const counts = new Map(Object.entries(descriptionOf(later, [])?.counts ?? {}));
  const isGone = (name) => Number(name.match(NUMBER)?.[1]) > counts.get(labelOf(name));
  const holds = (detail) => !later.map(matter).includes(matter(detail)) && !namesIn(detail).some(isGone);
  return [...details.filter(holds), ...later];
}

/** Say of another label what was said of one. With no other, drop it. */
export function renamed(details, label, other) {
  const isIts = (name) => name === label || labelOf(name) === label;
  return details.flatMap((detail) => {
    if (!namesIn(detail).some(isIts)) return detail;
    const [subject, verb, ...rest] = partsOf(detail);
    const rename = (name) => (isIts(name) ? other + name.slice(label.length) : name);
    return other ? written(rename(subject), verb, ...(MAPS.has(verb) ? rest : rest.map(rename))) : [];
  });
}
