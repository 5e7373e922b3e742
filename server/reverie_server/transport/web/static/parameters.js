// The chosen solver, and its parameters as ListSolvers declares them.

import { button, byId, html, redraw, say } from "./dom.js";
import { Field } from "./fields.js";
import { setting, sharedSetting } from "./requests.js";
import { go, parameterKey, read, withParameters } from "./state.js";
import { spaced } from "./text.js";

let fields;

export function showParameters(state, solver) {
  say(byId("chosen-title"), solver.name);
  say(byId("description"), solver.description);
  redraw(byId("parameters"), [solver], () => form(solver));
  for (const [parameter, field] of fields) {
    field.show(setting(state, solver, parameter.name) || String(parameter.default_value), parameter);
  }
}

function form(solver) {
  const fieldFor = ({ name, type, help, default_value }) =>
    new Field(spaced(name), help, { name, type: type === "bool" && "checkbox" }, (text) => {
      const isDefault = text === (sharedSetting(read(), name) || String(default_value));
      go(withParameters({ [parameterKey(solver, name)]: isDefault ? "" : text }));
    });
  fields = solver.parameters.map((parameter) => [parameter, fieldFor(parameter)]);
  const reset = () => {
    for (const [, field] of fields) field.reset();
    go(
      withParameters(
        Object.fromEntries(solver.parameters.map(({ name }) => [parameterKey(solver, name), ""])),
      ),
    );
  };
  return (
    fields.length > 0 && [
      html("div", { class: "heading" }, html("h3", {}, "Parameters"), button(reset, "Reset")),
      html(
        "div",
        { class: "list" },
        fields.map(([, { element }]) => element),
      ),
    ]
  );
}
