// The chosen solver's parameters, as ListSolvers declares them.

import { byId, fill, html, onEdit, setValue } from "./dom.js";
import { go, parameterKey, read } from "./state.js";
import { words } from "./text.js";

let shown, fields, reset;

export function showParameters(state, solver) {
  if (solver !== shown) build((shown = solver));
  for (const { parameter, input } of fields) {
    const text = state.parameters[parameterKey(solver, parameter)] || String(parameter.default_value);
    if (parameter.type === "bool") input.checked = text === "true" || text === "1";
    else setValue(input, text);
  }
  reset.hidden = !solver.parameters.some((parameter) => state.parameters[parameterKey(solver, parameter)]);
}

function build(solver) {
  const set = (settings) => {
    const keyed = settings.map(([parameter, text]) => [parameterKey(solver, parameter), text]);
    go({ parameters: { ...read().parameters, ...Object.fromEntries(keyed) } });
  };
  fields = solver.parameters.map((parameter) => {
    const input = makeInput(parameter);
    onEdit(input, (value) => {
      const text = parameter.type === "bool" ? String(input.checked) : value;
      delete input.dataset.shown; // so that an emptied field shows its default again
      set([[parameter, text === String(parameter.default_value) ? "" : text]]);
    });
    return { parameter, input };
  });
  const onclick = () => set(solver.parameters.map((parameter) => [parameter, ""]));
  reset = html("button", { onclick }, "Reset");
  const row = ({ parameter, input }) =>
    html("label", {}, html("span", {}, words(parameter.name), html("small", {}, parameter.help)), input);
  fill(
    byId("parameters"),
    fields.length > 0 && [
      html("div", { class: "heading" }, html("h3", {}, "Parameters"), reset),
      html("div", { class: "list" }, fields.map(row)),
    ],
  );
}

function makeInput({ name, type, minimum, maximum }) {
  if (type === "bool") return html("input", { name, type: "checkbox" });
  if (type === "str") return html("input", { name });
  return html("input", {
    name,
    type: "number",
    min: minimum,
    max: maximum,
    step: type === "int" ? 1 : "any",
  });
}
