// The controls that every solver shares.

import { byId, html, redraw, say } from "./dom.js";
import { Field } from "./fields.js";
import { Picker } from "./picker.js";
import { sharedRanges } from "./ranges.js";
import { server } from "./server.js";
import { addressOf, go } from "./state.js";
import { count, printable } from "./text.js";

const DEFAULT_SIZE = 5;
const field = (id, title, attributes) =>
  new Field(title, null, { id, ...attributes }, (value) => go({ [id]: value }));
const size = field("size", "Scene size");
const steeringFields = [
  field("temperature", "Temperature"),
  field("seed", "Seed"),
  field("alternatives", "Alternatives", { placeholder: "a few" }),
  field("sense", "Sense", { placeholder: "any" }),
];
// The cues' field is last, so that it has the focus after Imagine has entered what each one holds.
const pickers = [new Picker(byId("exclude")), new Picker(byId("allow")), new Picker(byId("cues"), "texts")];

byId("imagine").after(size.element);
byId("numbers").append(...steeringFields.map(({ element }) => element));
byId("imagine").addEventListener("click", () => pickers.forEach((picker) => picker.enter()));
byId("graph").addEventListener("change", ({ target }) => go({ graph: target.value }));
byId("clear").addEventListener("click", () => {
  location.hash = byId("home").hash;
  byId("cues").value = "";
  byId("cues").focus();
});

export function showControls(state, graph, unknown) {
  const options = () => server.graphs.map(({ name }) => html("option", { value: name }, printable(name)));
  redraw(byId("graph"), [server.graphs], options);
  if (byId("graph").value !== state.graph) byId("graph").value = state.graph;
  say(byId("graph-facts"), graph && `${count(graph.images, "image")}, ${count(graph.labels, "label")}`);
  byId("home").href = addressOf({ graph: graph?.name });

  for (const picker of pickers) picker.show(state, unknown);
  byId("cues").placeholder = state.cues.length ? "Add more" : "Type a word or a sentence";
  byId("clear").hidden = !state.cues.length;

  const ranges = sharedRanges(state);
  const defaults = { size: String(Math.max(DEFAULT_SIZE, ranges.size.minimum)), temperature: "0" };
  for (const each of [size, ...steeringFields]) {
    const { id } = each.input;
    each.show(state[id] || (defaults[id] ?? ""), ranges[id]);
  }

  const steering = [
    state.exclude.length && `${count(state.exclude.length, "label")} excluded`,
    state.allow.length && `${count(state.allow.length, "label")} allowed`,
    Number(state.temperature) && `temperature ${state.temperature}`,
    state.sense && `within sense ${state.sense}`,
  ].filter(Boolean);
  byId("steering-summary").classList.toggle("active", steering.length > 0);
  say(byId("steering-summary"), steering.join(", ") || "exclude, allow, temperature, seed");
}
