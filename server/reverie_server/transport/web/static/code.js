// The Python and the Cypher for what is shown.

import { pinsOfLabel } from "./additions.js";
import { DAYDREAM_STEPS } from "./daydream.js";
import { byId, fill, say } from "./dom.js";
import { picturedObjects } from "./picture.js";
import { pinsOf } from "./pins.js";
import { addedTo, alternativesOf, labelsOf, layoutRequest } from "./requests.js";
import { server } from "./server.js";
import { count, printable, speltOut } from "./text.js";

for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", async () => {
    const code = byId(button.dataset.copies);
    try {
      await navigator.clipboard.writeText(code.textContent);
      fill(button, "Copied");
    } catch {
      getSelection().selectAllChildren(code); // browsers lend the clipboard only to HTTPS and loopback pages
      fill(button, "Selected");
    }
    setTimeout(() => fill(button, "Copy"), 1500);
  });
}

/** `scene` is what `request` gave, or its alternative of this rank. */
export function showCode(state, request, scene, rank, graph) {
  say(byId("python"), python(state, request, scene, rank));
  const lag = `Neo4j's links leave out the latest ${count(graph?.pending, "change")}, which the page includes.`;
  say(byId("cypher-lag"), graph?.pending > 0 && `${lag} To bring them up to date, run: reverie consolidate`);
  say(byId("cypher"), cypher([...labelsOf(scene), ...addedTo(scene, state)], scene.graph));
}

/** It has no indented block, which a `python` prompt would misread when it is pasted. */
function python(state, request, scene, rank) {
  const options = keywords({
    graph: scene.graph,
    solver: scene.solver,
    size: request.size,
    seed: BigInt(scene.seed),
    exclude: request.exclude,
    allow: request.allow?.labels,
    parameters: request.parameters,
  });
  if (request.description) options.push("description=description");
  const ranked = rank > 1 ? `, alternatives=${alternativesOf(state)}).alternatives[${rank - 1}]` : ")";
  const layout = layoutKeywords(layoutRequest(state, scene, pinsOf(state)));
  const looks = {
    style: state.style === "boxes" ? "boxes" : undefined,
    names: state.names === "no" ? false : undefined,
  };
  const steering = keywords({ exclude: request.exclude, allow: request.allow?.labels });
  const sense = request.sense ? `, sense=${request.sense}` : "";
  const ofScene = (call, ...more) =>
    `client.${call}(${["scene.labels", "graph=scene.graph", ...more].join(", ")})`;
  const added = addedTo(scene, state);
  const lines = [
    added.length > 0 && "from dataclasses import replace",
    `from reverie import Client${request.description ? ", Description" : ""}`,
    "",
    server.address
      ? `client = Client(${literal(server.address)})`
      : 'client = Client()  # or Client("HOST:PORT")',
    `cues = ${literal(scene.cues)}`,
    request.description && `description = Description(${described(request.description).join(", ")})`,
    `options = dict(${options.join(", ")})`,
    `scene = client.imagine(cues, **options${sense}, layout=True${ranked}`,
    `layout = client.layout(${["description=scene.layout.description", "graph=scene.graph", ...layout].join(", ")})`,
    ...added.flatMap((label) => addition(label, state, scene)),
    `picture = layout.to_svg(${keywords(looks).join(", ")})`,
    `predictions = ${ofScene("predict", 'rank="telling"', ...steering)}`,
    `surprise = ${ofScene("surprise")}`,
    labelsOf(scene).length > 1 && `score = ${ofScene("score")}`,
    "senses = client.senses(cues, **options)",
    `steps = list(client.trace(cues, **options${sense}))`,
    Boolean(state.daydream) &&
      `daydream = client.wander(cues, ${DAYDREAM_STEPS}, **options${sense}, layout=True)`,
    "print(scene.imagined)",
  ];
  return `${lines.filter((line) => typeof line === "string").join("\n")}\n`;
}

function addition(label, state, { seed }) {
  const pins = pinsOfLabel([...pinsOf(state)], picturedObjects(), label);
  const pinned = `{each.id: each.box for each in layout.objects} | ${literal(Object.fromEntries(pins))}`;
  return [
    `scene = client.elaborate(replace(scene, layout=layout), allow=${literal(label)}, seed=${seed})`,
    "layout = scene.layout",
    pins.length > 0 &&
      `layout = client.layout(description=layout.description, graph=scene.graph, pinned=${pinned})`,
  ];
}

function described({ relations, ...rest }) {
  const triple = ({ subject, relation, others }) => [
    subject,
    relation,
    others.length > 1 ? others : others[0],
  ];
  return keywords({ ...rest, relations: relations?.map(triple) });
}

function layoutKeywords({ pinned, temperature, seed }) {
  const boxes = Object.entries(pinned).map(([id, { corners }]) => [id, corners]);
  return keywords({ pinned: Object.fromEntries(boxes), temperature, seed: seed && BigInt(seed) });
}

const keywords = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined && literal(value) !== "{}")
    .map(([name, value]) => `${name}=${literal(value)}`);

function literal(value) {
  if (typeof value === "string") return printable(JSON.stringify(value)); // JSON's escapes are also Python's
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return `{${Object.entries(value)
    .map(([key, entry]) => `${literal(key)}: ${literal(entry)}`)
    .join(", ")}}`;
}

/** It holds nothing that a shell would act on between double quotes, so it can be an argument too. */
function cypherString(text) {
  // Neo4j expands \u before it parses, so a backslash must still be doubled, and a quote escaped.
  const escaped = text.replace(/[\\']/g, "\\$&").replace(/[\\"$`!]/g, speltOut);
  return `'${printable(escaped)}'`;
}

function cypher(labels, graph) {
  return `WITH [${labels.map(cypherString).join(", ")}] AS scene
MATCH (a:ReverieLabel {graph: ${cypherString(graph)}})-[r:CO_OCCURS]->(b)
WHERE a.name IN scene AND b.name IN scene
RETURN a.name AS source, b.name AS target, r.p AS p
ORDER BY source, target
`;
}
