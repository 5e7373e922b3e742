// A field of labels, with completion. Only Enter or a click ends a label, because any character may be in one.

import { html, redraw } from "./dom.js";
import { Question } from "./questions.js";
import { refresh } from "./schedule.js";
import { go, labelKey, read, withCueReplaced, without } from "./state.js";
import { count, hint, label, removable } from "./text.js";

const SUGGESTIONS = 8;

export class Picker {
  #chips = html("span", { class: "contents" });
  #search = new Question("SearchLabels");
  #isOpen = false;
  #offered = [];
  #active = -1;
  #isEntered = false; // Enter has chosen a suggestion that is still on its way

  /** The input's id names its list in the state. What is typed, and not picked, goes to the list `typedTo`. */
  constructor(input, typedTo = input.id) {
    Object.assign(this, { input, typedTo });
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
    Object.assign(input, { ariaAutoComplete: "list", enterKeyHint: "go" });
    input.setAttribute("aria-controls", this.list.id);
    input.before(this.#chips);
    input.after(this.list);
    input.addEventListener("input", () => this.#setOpen(true));
    input.addEventListener("keydown", (event) => this.#press(event));
    input.addEventListener("blur", () => this.#setOpen(false));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would close it
  }

  /** The labels in `unknown` are marked. */
  show(state, unknown) {
    const entries = this.#entries(state);
    const chip = ([list, name]) => {
      const kind = list !== this.input.id ? "unread" : unknown.includes(labelKey(name)) ? "unknown" : "";
      return removable(name, kind, "Remove", () => this.#remove(list, name));
    };
    redraw(this.#chips, [JSON.stringify([entries, unknown])], () => entries.map(chip));
    this.#suggest(state);
  }

  /** Take the highlighted suggestion, or else what is typed. */
  enter() {
    const [picked, typed] = [this.#offered[this.#active], this.input.value.trim()];
    if (this.#active >= 0 && this.#search.isWaiting) this.#isEntered = true;
    else if (picked) this.#add(this.input.id, picked.name);
    else if (typed) this.#add(this.typedTo, typed);
    else this.input.focus();
  }

  #entries(state) {
    return [...new Set([this.input.id, this.typedTo])].flatMap((list) =>
      state[list].map((name) => [list, name]),
    );
  }

  #has(state, name) {
    return this.#entries(state).some(([, other]) => labelKey(other) === labelKey(name));
  }

  #add(list, name) {
    const state = read();
    this.input.value = "";
    this.#change(this.#has(state, name) ? {} : { [list]: [...state[list], name] });
  }

  #remove(list, name) {
    this.#change(list === "cues" ? withCueReplaced(read(), name) : { [list]: without(read()[list], name) });
  }

  #change(changes) {
    this.#setOpen(false);
    go(changes);
    this.input.focus();
  }

  #setOpen(isOpen) {
    this.#isOpen = isOpen;
    this.#active = -1;
    this.#isEntered = false;
    refresh();
  }

  #press(event) {
    if (event.isComposing) return;
    const places = this.#search.isWaiting ? SUGGESTIONS : this.#offered.length;
    if (event.key === "ArrowDown" && !this.#isOpen) this.#setOpen(true);
    else if (event.key === "ArrowDown" && places) this.#active = (this.#active + 1) % places;
    else if (event.key === "ArrowUp" && places) this.#active = (this.#active > 0 ? this.#active : places) - 1;
    else if (event.key === "Enter") this.enter();
    else if (event.key === "Escape") this.#setOpen(false);
    else if (event.key === "Backspace" && !this.input.value && !event.repeat) this.#removeLast();
    else return;
    event.preventDefault();
    refresh();
  }

  #removeLast() {
    const last = this.#entries(read()).at(-1);
    if (last) this.#remove(...last);
  }

  /** Suggestions for earlier text stay until the next ones arrive, but no key can choose them. */
  #suggest(state) {
    const request = { query: this.input.value, graph: state.graph, limit: SUGGESTIONS, loose: true };
    const { answer, error, isWaiting } = this.#search.ask(this.#isOpen && request);
    const option = ({ name, images }, place) =>
      html(
        "li",
        { id: `${this.list.id}-${place}`, role: "option", onclick: () => this.#add(this.input.id, name) },
        label(name),
        hint(count(images, "image")),
      );
    if (!isWaiting) {
      this.#offered = answer?.labels.filter(({ name }) => !this.#has(state, name)) ?? [];
      const failure = error && html("li", { class: "warning", role: "alert" }, error.message);
      redraw(this.list, [error, ...this.#offered], () => [this.#offered.map(option), failure]);
      if (this.#isEntered) this.enter();
    }
    const options = [...this.list.querySelectorAll("[role=option]")];
    const active = isWaiting ? undefined : options[this.#active];
    for (const each of options) each.ariaSelected = each === active;
    Object.assign(this.list, { hidden: !this.list.children.length, ariaBusy: isWaiting });
    this.input.ariaExpanded = !this.list.hidden;
    this.input.setAttribute("aria-activedescendant", active?.id ?? "");
  }
}
