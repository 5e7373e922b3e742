// Shows the state that the address holds, again whenever it changes or an answer arrives.

import { Latest, call, forgetAnswers, settings } from "./api.js";
import { showNoScene, showScene } from "./chosen.js";
import { showCode } from "./code.js";
import { listGraphs, showControls } from "./controls.js";
import { byId, fill } from "./dom.js";
import { showParameters } from "./parameters.js";
import { problem } from "./problems.js";
import { showSenses } from "./senses.js";
import { listSolvers, showSolvers } from "./solvers.js";
import { go, imagineRequest, read, watch } from "./state.js";
import { printable } from "./text.js";
import { showTrace } from "./trace.js";
import { showWelcome } from "./welcome.js";

const NO_GRAPH = { message: "No graph is loaded. Load one with: reverie load demo --graph demo" };
const chosen = new Latest("Imagine", show, byId("scene"));
let server, shownError;

watch(show);
addEventListener("retry", () => {
  forgetAnswers();
  meetServer();
});
addEventListener("focus", meetServer); // a graph may have been loaded in a terminal meanwhile
await meetServer();
if (!read().cues.length) byId("cues").focus();

async function meetServer() {
  try {
    const [{ graphs }, { solvers }, { address }] = await Promise.all([
      call("ListGraphs"),
      call("ListSolvers"),
      settings(),
    ]);
    const found = { graphs, solvers, address };
    if (JSON.stringify(found) !== JSON.stringify(server)) {
      server = found;
      listGraphs(graphs);
      listSolvers(solvers);
      forgetAnswers();
    }
  } catch (error) {
    if (!server) return showProblem(error);
  }
  show();
}

function show() {
  if (!server) return;
  const state = read();
  if (!state.graph && server.graphs.length) return go({ graph: byDefault(server.graphs).name }, true);
  const graph = server.graphs.find(({ name }) => name === state.graph);
  const solver = solverNamed(state.solver);
  const request = state.cues.length ? imagineRequest(state, solver) : null;
  const ranked = request && { ...request, alternatives: state.alternatives || undefined };
  const { answer, error } = chosen.ask(ranked);

  document.title = [state.cues.map(printable).join(", "), "Reverie"].filter(Boolean).join(" · ");
  showControls(state, graph);
  showWelcome(!request && (graph ?? server.graphs[0]));
  showSolvers(state, solver);
  showParameters(state, solver);
  showSenses(request);
  showTrace(request, state.step);
  fill(byId("chosen-title"), solver.name);
  fill(byId("description"), solver.description);
  const waiting = request && !answer && !error;
  byId("waiting").hidden = !(waiting && byId("results").hidden);
  if (waiting) return showProblem(undefined); // the last scene stays, dimmed, until the next arrives

  // A fault in what all solvers share replaces the results. One of this solver's own leaves the others.
  const shared = error && !isOwn(error, solver);
  showProblem(server.graphs.length ? shared && error : NO_GRAPH);
  byId("results").hidden = !request || Boolean(shared);
  byId("closer").hidden = !answer;
  if (!answer) return showNoScene(!shared && error);
  const rank = answer.scene.alternatives[Number(state.rank) - 1] ? Number(state.rank) : 1;
  const scene = showScene(answer.scene, rank, graph);
  showCode(ranked, scene, rank, server.address);
  const news = `${solver.name} imagines ${scene.imagined.join(", ") || "nothing"}`;
  if (byId("status").textContent !== news) fill(byId("status"), news);
}

function byDefault(choices) {
  return choices.find((choice) => choice.is_default) ?? choices[0];
}

/** An unknown name is still sent, so that the server says what there is to choose from. */
function solverNamed(name) {
  if (!name) return byDefault(server.solvers);
  return server.solvers.find((solver) => solver.name === name) ?? { name, description: "", parameters: [] };
}

function isOwn({ code, field }, solver) {
  const ownFields = ["parameters", ...solver.parameters.map(({ name }) => name)];
  return ownFields.includes(field) || ["INTERNAL", "DEADLINE_EXCEEDED"].includes(code);
}

function showProblem(error) {
  if (error !== shownError) fill(byId("problem"), (shownError = error) && problem(error));
}
