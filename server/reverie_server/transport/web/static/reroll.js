// Re-roll: finding the settings of a scene that has not just been shown, whatever the solver.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { alternativesOf, imagineRequest, setting } from "./requests.js";
import { solverNamed } from "./server.js";
import { go, parameterKey, read, withParameters } from "./state.js";

const SEEDS = { withTemperature: 12, without: 2 }; // to try, before turning to the solver's alternatives
const REMEMBERED = 8;
const reRoll = byId("re-roll");
let recent = []; // the scenes last shown, the latest first

const keyOf = (scene) => JSON.stringify(scene.imagined.toSorted());
const newSeed = () => String(2 + Math.floor(Math.random() * 999_998));
const withoutOwnTemperature = (solver) => withParameters({ [parameterKey(solver, "temperature")]: "" });

reRoll.addEventListener("click", async () => {
  const [before, state] = [location.hash, read()];
  const solver = solverNamed(state.solver);
  const isWarm = Number(setting(state, solver, "temperature")) > 0;
  const warmed = isWarm ? {} : { temperature: "1", ...withoutOwnTemperature(solver) };
  reRoll.ariaBusy = true;
  // If a call fails, it fails again for the page's own question, which shows why.
  const found = await anotherScene({ ...state, ...warmed }, solver).catch(() => ({ seed: newSeed() }));
  reRoll.ariaBusy = false;
  if (location.hash === before) go({ ...warmed, ...found, focus: state.focus });
});

byId("typical").addEventListener("click", () => {
  const { solver, focus } = read();
  go({ temperature: "", seed: "", rank: "", focus, ...withoutOwnTemperature(solverNamed(solver)) });
  reRoll.focus(); // since this button is about to go
});

export function showReRoll(state, solver, scene) {
  if (scene) recent = [...new Set([keyOf(scene), ...recent])].slice(0, REMEMBERED);
  byId("typical").hidden = !(Number(setting(state, solver, "temperature")) > 0);
}

async function anotherScene(state, solver) {
  const imagine = async (options) =>
    (await call("Imagine", { ...imagineRequest(state, solver), ...options })).scene;
  const hasTemperature = solver.parameters.some(({ name }) => name === "temperature");
  for (let left = hasTemperature ? SEEDS.withTemperature : SEEDS.without; left > 0; left--) {
    const seed = newSeed();
    if (!recent.includes(keyOf(await imagine({ seed })))) return { seed };
  }
  const [seed, alternatives] = [newSeed(), alternativesOf(state)];
  const scenes = (await imagine({ seed, alternatives })).alternatives;
  const ages = scenes.map((scene) => [...recent, keyOf(scene)].indexOf(keyOf(scene)));
  return { seed, rank: String(ages.indexOf(Math.max(...ages)) + 1) };
}
