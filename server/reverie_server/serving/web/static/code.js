// The Python and the Cypher for what is shown.

import { byId, fill } from "./dom.js";
import { printable } from "./text.js";

// JSON's escapes are also Python's and Cypher's.
const quoted = (text) => printable(JSON.stringify(text));

// Neo4j expands \u before it parses, so a label's own backslash and u are kept apart.
const cypherString = (text) =>
  text
    .split(/(?<=\\)(?=u)/i)
    .map(quoted)
    .join(" + ");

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

/** `scene` is what `request` gave: its alternative of this rank, if it asked for any. */
export function showCode(request, scene, rank, address) {
  const [pythonText, cypherText] = [python(request, scene, rank, address), cypher(scene)];
  if (byId("python").textContent !== pythonText) fill(byId("python"), pythonText);
  if (byId("cypher").textContent !== cypherText) fill(byId("cypher"), cypherText);
}

function python(request, scene, rank, address) {
  const options = {
    graph: scene.graph,
    solver: scene.solver,
    size: Number(request.size),
    seed: BigInt(scene.seed),
    exclude: request.exclude,
    allow: request.allow?.labels,
    parameters: Object.keys(request.parameters).length ? request.parameters : undefined,
  };
  const sense = request.sense ? `, sense=${Number(request.sense)}` : "";
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const ranked = request.alternatives ? `, alternatives=${Number(request.alternatives)}` : "";
  const lines = [
    "from reverie import Client",
    "",
    `cues = ${literal(scene.cues)}`,
    "options = dict(",
    ...given.map(([name, value]) => `    ${name}=${literal(value)},`),
    ")",
    address
      ? `with Client(${quoted(address)}) as client:`
      : 'with Client() as client:  # or Client("HOST:PORT")',
    `    scene = client.imagine(cues, **options${sense}${ranked})`,
    ranked ? `    scene = scene.alternatives[${rank - 1}]` : null,
    scene.cues.length + scene.imagined.length > 1
      ? "    score = client.score(scene.labels, graph=scene.graph)"
      : null,
    "    senses = client.senses(cues, **options)",
    `    steps = list(client.trace(cues, **options${sense}))`,
    "print(scene.imagined)",
  ];
  return `${lines.filter((line) => line !== null).join("\n")}\n`;
}

function literal(value) {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return `{${Object.entries(value)
    .map(([key, entry]) => `${quoted(key)}: ${literal(entry)}`)
    .join(", ")}}`;
}

function cypher(scene) {
  return `WITH [${[...scene.cues, ...scene.imagined].map(cypherString).join(", ")}] AS scene
MATCH (a:ReverieLabel {graph: ${cypherString(scene.graph)}})-[r:CO_OCCURS]->(b)
WHERE a.name IN scene AND b.name IN scene
RETURN a.name AS source, b.name AS target, r.p AS p
ORDER BY source, target
`;
}
