// Turning typed words into cues, and saying which labels were taken.

import { button, byId, html } from "./dom.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { remark } from "./remarks.js";
import { go, labelKey, read, replacing, without } from "./state.js";
import { hint, label, quotation, warning } from "./text.js";

const OTHER_MATCHES = 3;
// Imagine, unlike Resolve, settles a close call by the other phrases' labels.
const reading = new Question("Imagine");
const choices = new Question("Imagine", { patient: true });
const matches = new Question("Resolve");
const completions = new Question("SearchLabels");

/** Replace the first of the state's texts by its labels. Return the error, if that cannot be done. */
export function takeWords({ texts: [text, ...texts], cues, exclude, graph }) {
  const { answer, error } = reading.ask(text !== undefined && { text, cues, graph });
  const matchesNothing = error?.code === "NOT_FOUND" && error.field === "text";
  if (matchesNothing) go({ texts, said: text }, true);
  if (!answer) return !matchesNothing && error;
  const { phrases, cues: taken } = answer.scene;
  const unwanted = phrases.flatMap(({ negated, matches }) =>
    negated ? matches.map(({ label }) => label) : [],
  );
  const said = taken.includes(labelKey(text)) ? "" : text; // an exact label needs no explaining
  go({ texts, said, cues: unwanted.reduce(without, taken), exclude: [...exclude, ...unwanted] }, true);
}

export function showWords(state) {
  const { said, graph, cues, exclude } = state;
  const { answer } = matches.ask(said && { text: said, graph });
  const isLost = answer?.phrases.every((phrase) => !phrase.matches.length);
  const { answer: near } = completions.ask(
    isLost && { query: said, graph, limit: OTHER_MATCHES, loose: true },
  );
  const { answer: chosen } = choices.ask(answer && !isLost && cues.length > 0 && { text: said, graph, cues });
  const make = () => (isLost ? nothingFor(said, answer.note, near) : outcomes(state, answer, chosen));
  showAnswer(byId("taken"), matches, make, [near, chosen, JSON.stringify([cues, exclude])]);
}

function nothingFor(said, note, near) {
  const offer = ({ name }) => button(() => go({ cues: [...read().cues, name], said: "" }), label(name));
  return remark(
    ["No label of this graph matches ", quotation(said), ". ", hint(note)],
    near?.labels.map(offer),
  );
}

function outcomes(state, { phrases }, chosen) {
  if (!state.cues.length) return remark([quotation(state.said), " leaves nothing to imagine from."]);
  // A phrase may bring a second label, as "computer mouse" brings "computer". Only a scene tells of that.
  const extras = (place) => chosen?.scene.phrases[place].matches.slice(1) ?? [];
  const items = phrases.map((phrase, place) => html("li", {}, outcome(state, phrase, extras(place))));
  return html("ul", {}, phrases.length > 1 && html("li", { class: "hint" }, quotation(state.said)), items);
}

/** Say what was taken for a phrase, and offer its other matches. */
function outcome(state, { text, matches, negated }, extras) {
  const list = negated ? "exclude" : "cues";
  const isTaken = ({ label }) => state[list].includes(label);
  const match = matches.find(isTaken);
  const offer = ({ label: name }) => {
    const use = (labels) => (match ? replacing(labels, match.label, name) : [...labels, name]);
    return button(() => go({ [list]: use(read()[list]), said: state.said }), label(name));
  };
  const offers = matches
    .filter((other) => !isTaken(other))
    .slice(0, OTHER_MATCHES)
    .map(offer);
  if (!match) {
    const words = offers.length ? "Took nothing for " : "No label matches ";
    return [warning(words, quotation(text)), offers.length > 0 && hint("but there is"), offers];
  }
  const took = [negated ? "Left out " : "Took ", label(match.label)];
  if (match.how === "exact") return html("span", {}, took);
  const also = extras
    .filter((extra) => isTaken(extra) && extra.label !== match.label)
    .map((extra) => [" and ", label(extra.label)]);
  return [html("span", {}, took, also, " for ", quotation(text)), offers.length > 0 && hint("or"), offers];
}
