// What may not be as the user meant it, though a scene came of it. Each remark offers its fix.

import { button, byId, html, redraw } from "./dom.js";
import { Question } from "./questions.js";
import { go, labelKey, read, replacing, withCueReplaced, without } from "./state.js";
import { count, label, run } from "./text.js";

const EXPLAINED = 4; // remarks of one kind
// The refusal of an unknown label has its near spellings, and points out a comma.
const lookUps = Array.from({ length: EXPLAINED }, () => new Question("GetNeighbourhood"));

export const remark = (text, ...fixes) => html("div", { class: "remark" }, html("p", {}, text), fixes);

export function showRemarks(scene, { exclude }) {
  const { cues = [], unknown = [], rare_cues: rare = [], graph } = scene ?? {};
  const errors = lookUps.map(
    (lookUp, at) => lookUp.ask(at < unknown.length && { cues: [unknown[at]], graph, limit: 0 }).error,
  );
  const rest = unknown.slice(EXPLAINED);
  // Whoever says where things are is asking for them, however odd.
  const apart = scene?.layout.description.relations.length ? [] : (scene?.cues_apart ?? []);
  const both = cues.filter((cue) => exclude.map(labelKey).includes(cue));
  redraw(byId("remarks"), [JSON.stringify([unknown, errors, both, apart, rare])], () => [
    errors.map((error, at) => error && unknownLabel(unknown[at], error)),
    rest.length > 0 && remark([`${count(rest.length, "more label")} unknown: `, run(rest.slice(0, 20))]),
    both.slice(0, EXPLAINED).map(excludedCue),
    apart.slice(0, EXPLAINED).map(cuesApart),
    rare.map(rareCue),
  ]);
}

function unknownLabel(name, { message, suggestions = [] }) {
  const replace = (...names) => {
    const { exclude, allow } = read();
    go({ exclude: replacing(exclude, name, ...names), allow: replacing(allow, name, ...names) });
  };
  const parts = name.split(",").flatMap((part) => part.trim() || []);
  return remark(
    message,
    parts.length > 1 && button(() => replace(...parts), "Split it at the commas"),
    suggestions.map((near) => button(() => replace(near), label(near))),
    button(() => replace(), "Remove it"),
  );
}

const excludedCue = (cue) =>
  remark(
    [label(cue), " is both a cue and excluded. A cue is always in the scene."],
    button(() => go(withCueReplaced(read(), cue)), "Drop the cue"),
    button(() => go({ exclude: without(read().exclude, cue) }), "Stop excluding it"),
  );

const cuesApart = ({ labels: [a, b] }) =>
  remark(
    [label(a), " and ", label(b), " never share an image, so no image holds this scene."],
    [a, b].map((cue) => button(() => go(withCueReplaced(read(), cue)), "Drop ", label(cue))),
  );

const rareCue = ({ cue, cue_images: few, label: commoner, images }) =>
  remark(
    [
      label(cue),
      ` is on only ${count(few, "image")}, but `,
      label(commoner),
      ` is on ${count(images, "image")}.`,
    ],
    button(() => go(withCueReplaced(read(), cue, commoner)), "Use ", label(commoner)),
  );
