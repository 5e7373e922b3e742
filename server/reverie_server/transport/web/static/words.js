// Turning typed words into cues and details, and saying what was made of them.

import { detailsOf, partsOf, updated } from "./details.js";
import { button, byId, html, redraw } from "./dom.js";
import { showAnswer } from "./problems.js";
import { Question } from "./questions.js";
import { remark } from "./remarks.js";
import { go, labelKey, read, replacing, withCueReplaced, without } from "./state.js";
import { hint, label, quotation, removable, warning } from "./text.js";

const OFFERED = 3; // other labels for a phrase
const FIRST_LETTERS = 3; // which a label shares with a word that matches nothing, to be offered for it
const reading = new Question("Resolve");
const matches = new Question("Resolve");
// The refusal of a word that matches nothing has the labels nearest to it.
const lookUps = Array.from({ length: 3 }, () => new Question("Imagine"));
const completions = new Question("SearchLabels");

/** Replace the first of the state's texts by what it describes. Return the error, if that cannot be done. */
export function takeWords({ texts: [text, ...texts], cues, details, exclude, graph }) {
  const { answer, error } = reading.ask(text !== undefined && { text, graph });
  if (!answer) return error;
  const { phrases, description } = answer;
  const known = phrases.flatMap(({ matches }) => matches.map(({ label }) => label));
  const taken = description.labels.filter((name) => known.includes(name));
  const isExact = taken.includes(labelKey(text)); // so it needs no explaining
  const kept = description.absent.reduce((state, name) => withCueReplaced(state, name), { cues, details });
  const all = [...kept.cues, ...taken.filter((name) => !kept.cues.map(labelKey).includes(name))];
  const later = all.length && !isExact ? detailsOf(description, taken) : [];
  const changes = { cues: all, details: updated(kept.details, later), said: isExact ? "" : text };
  go({ ...changes, texts, exclude: [...taken.reduce(without, exclude), ...description.absent] }, true);
}

export function showWords(state) {
  const { said, graph, cues, exclude, details } = state;
  const { answer } = matches.ask(said && { text: said, graph });
  const lost = answer?.phrases.filter((phrase) => !phrase.matches.length) ?? [];
  const isLost = lost.length === answer?.phrases.length;
  const refusals = lookUps.map((lookUp, at) => lookUp.ask(lost[at] && { text: lost[at].text, graph }).error);
  const start = [...(lost[0]?.text ?? said)].slice(0, FIRST_LETTERS).join("");
  const { answer: completed } = completions.ask(isLost && { query: start, graph, limit: OFFERED });
  const near = (phrase) => refusals[lost.indexOf(phrase)]?.suggestions ?? [];
  const make = () =>
    isLost && !(cues.length && answer.description.labels.length)
      ? nothingFor(said, [...lost.flatMap(near), ...(completed?.labels.map(({ name }) => name) ?? [])])
      : outcomes(state, answer, near);
  showAnswer(byId("taken"), matches, make, [
    completed,
    ...refusals,
    JSON.stringify([cues, exclude, details]),
  ]);
  redraw(byId("details"), [JSON.stringify([details, cues])], () => details.map((each) => chip(each, cues)));
}

/** That a cue has one object goes without saying. */
function chip(detail, cues) {
  const [subject, verb, ...others] = partsOf(detail);
  if (verb === "count" && others[0] === "1" && cues.includes(subject)) return null;
  const wordings = new Map([
    ["count", `${others[0]} × ${subject}`],
    ["colour", `${others[0]} ${subject}`],
    ["kind", `${subject} as ${others[0]}`],
  ]);
  const text = wordings.get(verb) ?? [subject, verb, others.join(" and ")].join(" ");
  return removable(text, "", "Remove", () => go({ details: without(read().details, detail) }));
}

function nothingFor(said, near) {
  const offer = (name) => button(() => go({ cues: [...read().cues, name], said: "" }), label(name));
  return remark(
    ["No label of this graph matches ", quotation(said), near.length ? ". The nearest are:" : "."],
    [...new Set(near)].slice(0, 2 * OFFERED).map(offer),
  );
}

function outcomes(state, { phrases, ignored, description }, near) {
  if (!state.cues.length) return remark([quotation(state.said), " leaves nothing to imagine from."]);
  const known = phrases.flatMap(({ matches }) => matches.map(({ label }) => label));
  const uncued = description.labels.filter((name) => !known.includes(name));
  const said = phrases.map(({ text }) => text);
  const unused = ignored.filter((word) => !said.includes(word));
  const items = [
    hint(quotation(state.said)),
    ...phrases.map((phrase) => outcome(state, phrase, near(phrase))),
    ...uncued.map((name) => html("span", {}, label(name), " is drawn, but is no cue")),
    unused.length > 0 &&
      warning(
        "Not used: ",
        unused.map((word, at) => [at > 0 && ", ", quotation(word)]),
      ),
  ];
  return html(
    "ul",
    {},
    items.filter(Boolean).map((item) => html("li", {}, item)),
  );
}

/** Say what was taken for a phrase, unless that is plain to see, and offer other labels for it. */
function outcome(state, { text, matches, negated }, near) {
  const list = negated ? "exclude" : "cues";
  const match = matches.find(({ label }) => state[list].includes(label));
  const change = (now, name) => {
    if (!match) return { [list]: [...now[list], name] };
    if (negated) return { exclude: replacing(now.exclude, match.label, name) };
    return withCueReplaced(now, match.label, name);
  };
  const offers = [...matches.map(({ label }) => label), ...near]
    .filter((name) => !state[list].includes(name))
    .slice(0, OFFERED)
    .map((name) => button(() => go({ ...change(read(), name), said: state.said }), label(name)));
  if (!match) {
    const words = matches.length ? "Took nothing for " : "No label matches ";
    return [warning(words, quotation(text)), offers.length > 0 && hint("but there is"), offers];
  }
  const took = [negated ? "Left out " : "Took ", label(match.label)];
  if (["exact", "inflection"].includes(match.how)) return negated && html("span", {}, took);
  return [html("span", {}, took, " for ", quotation(text)), offers.length > 0 && hint("or"), offers];
}
