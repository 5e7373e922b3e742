// The requests that the state makes.

import { descriptionOf } from "./details.js";
import { numberIn, sharedRanges } from "./ranges.js";
import { labelKey, parameterKey } from "./state.js";

const ALTERNATIVES = 4; // unless the address says how many

export const labelsOf = (scene) => [...scene.cues, ...scene.imagined];

/** Return the labels that the address adds to a scene. */
export const addedTo = (scene, state) =>
  state.added.map(labelKey).filter((name) => !labelsOf(scene).includes(name));

/** Return the text of a solver's parameter, if the address gives one. */
export const setting = (state, solver, name) =>
  state.parameters[parameterKey(solver, name)] || sharedSetting(state, name);

/** The page's temperature is also that of each solver that has one. */
export const sharedSetting = (state, name) => (name === "temperature" ? state.temperature : "");

/** Return the ImagineRequest for one solver's scene. The server judges the parameters. */
export function imagineRequest(state, solver) {
  const request = {
    cues: state.cues,
    description: descriptionOf(state.details, state.exclude),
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

export const alternativesOf = (state) => Number(state.alternatives) || ALTERNATIVES;

/** Ask also for each scene's layout, and for a drawing that can be shown small. */
export const pictured = (request) => ({ ...request, layout: true, drawing: { names: "no" } });

export const steering = ({ exclude, allow }) => ({
  exclude: exclude.length ? exclude : undefined,
  allow: allow.length ? { labels: allow } : undefined,
});

/** Without pins, this gives the scene's own layout again. */
export function layoutRequest(state, scene, pins) {
  const { description, objects } = scene.layout;
  const { minimum, maximum } = sharedRanges(state).temperature;
  const wanted = Number(scene.parameters.temperature ?? state.temperature) || 0;
  const temperature = Math.min(Math.max(wanted, minimum), maximum);
  const pinned = [...pins].filter(([id]) => objects.some((each) => each.id === id));
  return {
    description,
    graph: scene.graph,
    pinned: pinnedOf(pinned),
    ...(temperature > 0 && { temperature, seed: scene.seed }),
  };
}

export const pinnedOf = (pins) => Object.fromEntries(pins.map(([id, corners]) => [id, { corners }]));

function typed(text, type) {
  if (type === "bool" && ["true", "false"].includes(text)) return text === "true";
  return type !== "str" && Number.isFinite(Number(text)) ? Number(text) : text;
}
