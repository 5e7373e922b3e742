// A field for a setting. It shows its range, and never keeps a value that the scene does not use.

import { html, say } from "./dom.js";
import { bounds, numberIn, refusal } from "./ranges.js";
import { refresh } from "./schedule.js";

/** In a whole number, a comma may part the thousands. In any other, it is the decimal comma. */
const withoutCommas = (text, { type }) =>
  type === "int" ? text.replace(/(?<=^[1-9][\d,]*),(?=\d{3}(,|$))/g, "") : text.replace(",", ".");

export class Field {
  #bounds = html("small", { class: "bounds" });
  #message = html("span", { class: "warning refusal", role: "alert" });
  #refusal = "";
  #range;
  #shown;
  #shownAt;

  /** `use` gets each finished edit that is within the range, as text. An emptied field gives "". */
  constructor(title, help, attributes, use) {
    this.input = html("input", {
      ...attributes,
      autocomplete: "off",
      onchange: () => this.#edit(title, use),
    });
    const name = html("span", { class: "name" }, title, " ", this.#bounds);
    const parts = [name, this.input, help && html("small", { class: "help" }, help)];
    this.element = html("div", { class: "field" }, html("label", {}, parts), this.#message);
  }

  show(value, range) {
    const { input } = this;
    this.#range = range;
    // A browser's own field for numbers drops commas and letters in silence, so this one is for text.
    if (range.minimum >= 0) input.inputMode = range.type === "int" ? "numeric" : "decimal";
    say(this.#bounds, range.brief ?? bounds(range));
    // An answer that arrives must not undo typing, so only a new value or a finished edit is written.
    if (value !== this.#shown) {
      if (input.type === "checkbox") input.checked = ["true", "1"].includes(value);
      else input.value = value;
    }
    if (this.#shown !== undefined && this.#shownAt !== location.hash) this.#refusal = "";
    [this.#shown, this.#shownAt] = [value, location.hash];
    say(this.#message, this.#refusal && `${this.#refusal} It stays ${value || "empty"}.`);
  }

  /** Drop whatever was typed or refused. */
  reset() {
    this.#shown = undefined;
    this.#refusal = "";
    refresh();
  }

  #edit(title, use) {
    const { type, value, checked } = this.input;
    this.reset();
    if (type === "checkbox") return use(String(checked));
    if (this.#range.type === "str" || value === "") return use(value);
    const number = numberIn(withoutCommas(value.trim(), this.#range), this.#range);
    if (number === undefined) this.#refusal = refusal(title, value, this.#range);
    else use(String(number));
  }
}
