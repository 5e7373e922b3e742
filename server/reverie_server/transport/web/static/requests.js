// The requests that the state makes.

import { numberIn, sharedRanges } from "./ranges.js";
import { parameterKey } from "./state.js";

export const labelsOf = (scene) => [...scene.cues, ...scene.imagined];

/** Return the text of a solver's parameter, if the address gives one. */
export const setting = (state, solver, name) =>
  state.parameters[parameterKey(solver, name)] || sharedSetting(state, name);

/** The page's temperature is also that of each solver that has one. */
export const sharedSetting = (state, name) => (name === "temperature" ? state.temperature : "");

/** Return the ImagineRequest for one solver's scene. The server judges the parameters. */
export function imagineRequest(state, solver) {
  const request = {
    cues: state.cues,
    graph: state.graph,
    solver: solver.name,
    seed: String(numberIn(state.seed, sharedRanges(state).seed)),
    ...steering(state),
    parameters: {},
  };
  for (const name of ["size", "sense"]) if (state[name]) request[name] = Number(state[name]);
  for (const { name, type } of solver.parameters) {
    const text = setting(state, solver, name);
    if (text) request.parameters[name] = typed(text, type);
  }
  return request;
}

export const steering = ({ exclude, allow }) => ({
  exclude: exclude.length ? exclude : undefined,
  allow: allow.length ? { labels: allow } : undefined,
});

/** Without pins, this gives the layout that Imagine would give with the scene. */
export function layoutRequest(state, scene, pins) {
  const labels = labelsOf(scene);
  const { minimum, maximum } = sharedRanges(state).temperature;
  const wanted = Number(scene.parameters.temperature ?? state.temperature) || 0;
  const temperature = Math.min(Math.max(wanted, minimum), maximum);
  const pinned = [...pins].filter(([label]) => labels.includes(label));
  return {
    labels,
    graph: scene.graph,
    pinned: Object.fromEntries(pinned.map(([label, corners]) => [label, { corners }])),
    ...(temperature > 0 && { temperature, seed: scene.seed }),
  };
}

function typed(text, type) {
  if (type === "bool" && ["true", "false"].includes(text)) return text === "true";
  return type !== "str" && Number.isFinite(Number(text)) ? Number(text) : text;
}
