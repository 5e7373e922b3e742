// What the server offers, and finding it again when it has been lost.

import { UNREACHABLE, call, settings } from "./api.js";
import { forgetAnswers } from "./questions.js";
import { refresh } from "./schedule.js";
import { read } from "./state.js";

const RETRY_MILLISECONDS = 1000;
const WATCH_MILLISECONDS = 5000;
const NO_GRAPH = { message: "No graph is loaded. Load one with: reverie load demo --graph demo" };

/** `trouble` is an error that stops the whole page. The rest is absent until the server first answers. */
export const server = { graphs: undefined, solvers: undefined, address: undefined, trouble: undefined };
let retry, ping;

addEventListener("unreachable", () => keepTrying(UNREACHABLE));
addEventListener("silence", () => (ping ??= Promise.allSettled([settings()]).then(() => (ping = undefined))));
addEventListener("focus", meetServer); // a graph may have been loaded in a terminal meanwhile
// An untouched page also notices that the server has gone, or that its graph has learnt.
setInterval(
  () => document.hidden || document.body.hasAttribute("data-working") || meetServer(),
  WATCH_MILLISECONDS,
);

export async function meetServer() {
  try {
    const { address } = await settings(); // first, or each try would leave two calls with a frozen server
    const [{ graphs }, { solvers }] = await Promise.all([call("ListGraphs"), call("ListSolvers")]);
    const news = Object.entries({ graphs, solvers, address }).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(server[name]),
    );
    const [{ trouble }, before] = [server, grounds()];
    Object.assign(server, Object.fromEntries(news), { trouble: undefined });
    if (trouble || grounds() !== before) forgetAnswers();
    else if (news.length) refresh();
    if (!graphs.length) keepTrying(NO_GRAPH);
  } catch (error) {
    if (!server.graphs || server.trouble) keepTrying(error);
  }
}

/** What the page's answers depend on. */
const grounds = () => JSON.stringify([server.graphs && graphNamed(read().graph)?.version, server.solvers]);

function keepTrying(trouble) {
  server.trouble = trouble;
  retry ??= setTimeout(() => {
    retry = undefined;
    meetServer();
  }, RETRY_MILLISECONDS);
  refresh();
}

// Where the server prefers no graph, the demo suits the page's examples best.
const byDefault = (choices) =>
  choices.find((choice) => choice.is_default) ??
  choices.find(({ source }) => source === "demo") ??
  choices[0];

export const graphNamed = (name) =>
  name ? server.graphs.find((graph) => graph.name === name) : byDefault(server.graphs);

/** An unknown name is still sent, so that the server says what there is to choose from. */
export function solverNamed(name) {
  if (!name) return byDefault(server.solvers);
  return server.solvers.find((solver) => solver.name === name) ?? { name, description: "", parameters: [] };
}
