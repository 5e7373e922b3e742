// The page's state, which lives in the address's fragment and nowhere else.

const LISTS = { cues: "cue", exclude: "exclude", allow: "allow" };
const DEFAULTS = {
  graph: "",
  solver: "",
  size: "5",
  seed: "1",
  sense: "",
  alternatives: "",
  rank: "1", // of the alternative that is drawn
  focus: "", // the label whose links are picked out
  step: "", // of the trace; the last, by default
};
const PARAMETER = "."; // joins a solver's name to its parameter's, so each solver keeps its own
const VIEWS = ["focus", "step"];

let changed = () => {};

export function watch(listener) {
  changed = listener;
  addEventListener("hashchange", listener);
}

export function read() {
  const query = new URLSearchParams(location.hash.slice(1));
  const state = { parameters: Object.fromEntries([...query].filter(([key]) => key.includes(PARAMETER))) };
  for (const [name, key] of Object.entries(LISTS)) state[name] = query.getAll(key);
  for (const [name, value] of Object.entries(DEFAULTS)) state[name] = query.get(name) || value;
  return state;
}

/** Change the state. A new scene is a new entry in the history; a new view of the same scene is not. */
export function go(changes, replace = Object.keys(changes).every((name) => VIEWS.includes(name))) {
  const state = { ...read(), ...(replace ? {} : outdatedBy(changes)), ...changes };
  const query = new URLSearchParams();
  for (const [name, key] of Object.entries(LISTS)) for (const label of state[name]) query.append(key, label);
  for (const [name, value] of Object.entries(DEFAULTS)) {
    if (state[name] && state[name] !== value) query.set(name, state[name]);
  }
  for (const [key, value] of Object.entries(state.parameters)) if (value !== "") query.set(key, value);
  if (`#${query}` !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", `#${query}`);
  changed();
}

function outdatedBy(changes) {
  const senses = "cues" in changes || "graph" in changes ? { sense: "" } : {};
  return { rank: "1", focus: "", step: "", ...senses };
}

export const parameterKey = (solver, parameter) => solver.name + PARAMETER + parameter.name;

/** Return the ImagineRequest that the state makes of one solver. The server judges its values. */
export function imagineRequest(state, solver) {
  const request = {
    cues: state.cues,
    graph: state.graph,
    solver: solver.name,
    size: state.size,
    seed: state.seed,
  };
  if (state.exclude.length) request.exclude = state.exclude;
  if (state.allow.length) request.allow = { labels: state.allow };
  if (state.sense) request.sense = state.sense;
  request.parameters = {};
  for (const parameter of solver.parameters) {
    const text = state.parameters[parameterKey(solver, parameter)];
    if (text) request.parameters[parameter.name] = typed(text, parameter.type);
  }
  return request;
}

function typed(text, type) {
  if (type === "bool" && ["true", "false"].includes(text)) return text === "true";
  return type !== "str" && Number.isFinite(Number(text)) ? Number(text) : text;
}
