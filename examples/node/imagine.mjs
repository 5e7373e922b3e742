// Calls Reverie from Node.js, using only the .proto.
//
// npm install && node imagine.mjs [CUE [GRAPH]]
//
// With a GRAPH, it also observes its scene there, and creates that graph if need be.

import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const proto = fileURLToPath(new URL("../../protos/reverie_protos/v1/reverie.proto", import.meta.url));
const definition = protoLoader.loadSync(proto, { longs: String, defaults: true });
const { Reverie } = grpc.loadPackageDefinition(definition).reverie.v1;

const client = new Reverie(process.env.REVERIE_ADDRESS || "127.0.0.1:50051", grpc.credentials.createInsecure());
const deadline = () => ({ deadline: Date.now() + 10_000 });
const call = (method, request) => promisify(client[method].bind(client))(request, deadline());
const [cue = "mouse", memory] = process.argv.slice(2);

try {
  const request = {
    cues: [cue],
    graph: "demo",
    solver: "coherencer",
    parameters: { threshold: { numberValue: 0.45 } }, // a google.protobuf.Value
    seed: 1,
  };
  const { scene } = await call("imagine", request);
  console.log(`${cue}: ${scene.imagined.join(", ")} (${scene.coherence.toFixed(3)})`);

  // A stream, in which one bad cue does not fail the rest.
  const cues = ["bow", "keybord", "bank"].map((label) => ({ labels: [label] }));
  for await (const { results } of client.imagineMany({ cues, options: { graph: "demo", seed: 1 } }, deadline())) {
    for (const { scene, error } of results) {
      console.log(scene ? `${scene.cues[0]}: ${scene.imagined.join(", ")}` : `${error.code}: try ${error.suggestions[0]}`);
    }
  }

  const seen = { labels: [cue, ...scene.imagined], graph: "demo" };
  const { layout } = await call("layOut", seen);
  console.log(`back to front: ${layout.order.join(", ")}`);
  const { predictions } = await call("predict", seen);
  console.log(`probably also: ${predictions[0].label}`);
  const surprise = await call("surprise", { ...seen, labels: [...seen.labels, "elephant"] });
  console.log(`oddest: ${surprise.labels[0].label}`);
  const { phrases } = await call("resolve", { text: "two mice", graph: "demo" });
  console.log(`${phrases[0].text} means: ${phrases[0].matches[0].label}`);

  if (memory) {
    // An id of our own makes a retry harmless.
    const image = { id: randomUUID(), labels: seen.labels };
    const { change } = await call("observe", { images: [image], graph: memory, create: true });
    console.log(`observed: ${change.changed}`);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
