// Calls Reverie from Node.js, using only the .proto.
//
// npm install && node imagine.mjs [CUE]

import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const proto = fileURLToPath(new URL("../../protos/reverie_protos/v1/reverie.proto", import.meta.url));
const definition = protoLoader.loadSync(proto, { longs: String, defaults: true });
const { Reverie } = grpc.loadPackageDefinition(definition).reverie.v1;

const client = new Reverie(process.env.REVERIE_ADDRESS || "127.0.0.1:50051", grpc.credentials.createInsecure());
const deadline = () => ({ deadline: Date.now() + 10_000 });
const cue = process.argv[2] ?? "mouse";

try {
  const request = {
    cues: [cue],
    graph: "demo",
    solver: "coherencer",
    parameters: { threshold: { numberValue: 0.45 } }, // a google.protobuf.Value
    seed: 1,
  };
  const { scene } = await promisify(client.imagine.bind(client))(request, deadline());
  console.log(`${cue}: ${scene.imagined.join(", ")} (${scene.coherence.toFixed(3)})`);

  // A stream, in which one bad cue does not fail the rest.
  const cues = ["bow", "keybord", "bank"].map((label) => ({ labels: [label] }));
  for await (const { results } of client.imagineMany({ cues, options: { graph: "demo", seed: 1 } }, deadline())) {
    for (const { scene, error } of results) {
      console.log(scene ? `${scene.cues[0]}: ${scene.imagined.join(", ")}` : `${error.code}: try ${error.suggestions[0]}`);
    }
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
