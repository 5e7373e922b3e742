// Adding labels to a scene, while what is there stays where it is.

import { call } from "./api.js";
import { byId, html, redraw, say } from "./dom.js";
import { labelsOf, pinnedOf, steering } from "./requests.js";
import { go, read } from "./state.js";
import { printable } from "./text.js";

let shown; // the scene, with what has been added to it

byId("add").addEventListener("click", async ({ currentTarget: add }) => {
  const [before, state, { cues, imagined, graph, seed }] = [location.hash, read(), shown];
  const request = { scene: { cues, imagined }, graph, options: { seed, ...steering(state) } };
  add.ariaBusy = true;
  const { scene, message } = await call("Elaborate", {
    ...request,
    about: byId("about").value || undefined,
  }).catch((error) => error);
  add.ariaBusy = false;
  if (location.hash !== before) return;
  const added = scene?.imagined.slice(imagined.length) ?? [];
  if (added.length) go({ added: [...state.added, ...added] });
  else say(byId("nothing-added"), message ?? "Nothing more goes with that here.");
});

export function showAdditions(scene) {
  shown = scene;
  const [about, labels] = [byId("about"), labelsOf(scene)];
  const option = (name, text) => html("option", { value: name, selected: name === about.value && "" }, text);
  redraw(about, labels, () => {
    say(byId("nothing-added"), "");
    return [option("", "the scene"), labels.map((name) => option(name, printable(name)))];
  });
}

/** Lay a scene out, and then add each label in turn, so that it finds a place among the rest. */
export async function layOutAndAdd({ request, scene, added, pins, drawing }, signal) {
  const { graph } = request;
  let drawn = await call("LayOut", { ...request, drawing }, signal);
  for (const label of added) {
    const options = { allow: { labels: [label] }, seed: scene.seed };
    const before = { ...scene, layout: drawn.layout };
    const grown = await call("Elaborate", { scene: before, graph, options, drawing }, signal);
    scene = grown.scene;
    drawn = { layout: scene.layout, svg: grown.svg };
    const { objects, description } = scene.layout;
    const own = pinsOfLabel(pins, objects, label);
    const pinned = pinnedOf([...objects.map(({ id, box }) => [id, box]), ...own]);
    if (own.length) drawn = await call("LayOut", { description, graph, pinned, drawing }, signal);
  }
  return drawn;
}

export const pinsOfLabel = (pins, objects, label) =>
  pins.filter(([id]) => objects.some((each) => each.id === id && each.label === label));
