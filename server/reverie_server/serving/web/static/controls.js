// The fields that every solver shares.

import { byId, fill, html, onEdit, setValue } from "./dom.js";
import { Picker } from "./picker.js";
import { go } from "./state.js";
import { count, printable } from "./text.js";

const FIELDS = ["graph", "size", "seed", "alternatives", "sense"];
const pickers = ["cues", "exclude", "allow"].map((id) => new Picker(byId(id)));

for (const name of FIELDS) onEdit(byId(name), (value) => go({ [name]: value }));
byId("re-roll").addEventListener("click", () =>
  go({ seed: String(2 + Math.floor(Math.random() * 999_998)) }),
);

export function listGraphs(graphs) {
  const chooser = fill(
    byId("graph"),
    graphs.map(({ name }) => html("option", { value: name }, printable(name))),
  );
  delete chooser.dataset.shown;
}

export function showControls(state, graph) {
  for (const name of FIELDS) setValue(byId(name), state[name]);
  for (const picker of pickers) picker.show();
  byId("cues").placeholder = state.cues.length ? "Add another" : "Type a label";
  fill(byId("graph-facts"), graph && `${count(graph.images, "image")}, ${count(graph.labels, "label")}`);
  const steering = [
    state.exclude.length && `${count(state.exclude.length, "label")} excluded`,
    state.allow.length && `${count(state.allow.length, "label")} allowed`,
    state.alternatives && `up to ${count(state.alternatives, "alternative")}`,
    state.sense && `within sense ${state.sense}`,
  ].filter(Boolean);
  byId("steering-summary").classList.toggle("active", steering.length > 0);
  fill(byId("steering-summary"), steering.join(", ") || "exclude, allow, alternatives, sense");
}
