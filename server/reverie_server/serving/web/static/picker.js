// A field of labels, with completion. Only Enter or a click ends a label, because any character may be in one.

import { Latest } from "./api.js";
import { fill, html } from "./dom.js";
import { go, read } from "./state.js";
import { count, label, printable } from "./text.js";

const SUGGESTIONS = 8;

export class Picker {
  #chips = html("span", { class: "contents" });
  #search = new Latest("SearchLabels", ({ answer }) => this.#offer(answer?.labels ?? []));
  #offered = [];
  #active = -1;
  #shown;

  /** The input's id names its list in the state. */
  constructor(input) {
    this.input = input;
    this.list = html("ul", {
      id: `${input.id}-options`,
      role: "listbox",
      "aria-label": "Labels",
      hidden: "",
    });
    Object.assign(input, {
      role: "combobox",
      autocomplete: "off",
      autocapitalize: "none",
      spellcheck: false,
    });
    Object.assign(input, { ariaAutoComplete: "list", ariaExpanded: false, enterKeyHint: "go" });
    input.setAttribute("aria-controls", this.list.id);
    input.before(this.#chips);
    input.after(this.list);
    input.addEventListener("input", () => this.#complete());
    input.addEventListener("keydown", (event) => this.#press(event));
    input.addEventListener("blur", () => this.#close());
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would close it
  }

  get #labels() {
    return read()[this.input.id];
  }

  show() {
    const labels = this.#labels;
    if (JSON.stringify(labels) === this.#shown) return;
    this.#shown = JSON.stringify(labels);
    const chip = (name) => {
      const onclick = () => this.#set(this.#labels.filter((other) => other !== name));
      const remove = html("button", { "aria-label": `Remove ${printable(name)}`, onclick }, "×");
      return html("span", { class: "chip" }, label(name), remove);
    };
    fill(this.#chips, labels.map(chip));
  }

  #set(labels) {
    this.#close();
    go({ [this.input.id]: [...new Set(labels)] });
    this.input.focus();
  }

  #add(name) {
    this.input.value = "";
    this.#set([...this.#labels, name]);
  }

  #complete() {
    this.#activate(-1); // Enter must not take a suggestion that was for earlier text
    this.#search.ask({ query: this.input.value, graph: read().graph, limit: SUGGESTIONS });
  }

  #close() {
    this.#search.ask(null);
    this.#offer([]);
  }

  #press(event) {
    if (event.isComposing) return;
    const typed = this.input.value.trim();
    const places = this.#offered.length;
    if (event.key === "ArrowDown" && !places) this.#complete();
    else if (event.key === "ArrowDown") this.#activate((this.#active + 1) % places);
    else if (event.key === "ArrowUp" && places)
      this.#activate((this.#active > 0 ? this.#active : places) - 1);
    else if (event.key === "Enter" && this.#active >= 0) this.#add(this.#offered[this.#active].name);
    else if (event.key === "Enter" && typed) this.#add(typed);
    else if (event.key === "Escape") this.#close();
    else if (event.key === "Backspace" && !this.input.value && !event.repeat)
      this.#set(this.#labels.slice(0, -1));
    else return;
    event.preventDefault();
  }

  #offer(labels) {
    this.#offered = labels.filter(({ name }) => !this.#labels.includes(name));
    const option = ({ name, images }, place) =>
      html(
        "li",
        { id: `${this.list.id}-${place}`, role: "option", onclick: () => this.#add(name) },
        label(name),
        html("span", { class: "hint" }, count(images, "image")),
      );
    fill(this.list, this.#offered.map(option));
    this.list.hidden = !this.#offered.length;
    this.input.ariaExpanded = !this.list.hidden;
    this.#activate(-1);
  }

  #activate(place) {
    this.#active = place;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = at === place));
    this.input.setAttribute("aria-activedescendant", this.list.children[place]?.id ?? "");
  }
}
