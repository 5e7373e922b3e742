// Shows the state that the address holds, again whenever it changes or an answer arrives.

import { showAdditions } from "./additions.js";
import { showCode } from "./code.js";
import { showControls } from "./controls.js";
import { showDaydream } from "./daydream.js";
import { byId } from "./dom.js";
import { showExpectations } from "./expectations.js";
import { keepFocus } from "./focus.js";
import { hideOthersFacts, showLinks } from "./links.js";
import { showParameters } from "./parameters.js";
import { showPicture } from "./picture.js";
import { showProblem } from "./problems.js";
import { sendQuestions } from "./questions.js";
import { rangeError } from "./ranges.js";
import { showRemarks } from "./remarks.js";
import { addedTo, imagineRequest } from "./requests.js";
import { showReRoll } from "./reroll.js";
import { askForScene, showAlternatives, showScene } from "./scene.js";
import { drawWith } from "./schedule.js";
import { showSenses } from "./senses.js";
import { graphNamed, meetServer, server, solverNamed } from "./server.js";
import { showSolvers } from "./solvers.js";
import { amend, read } from "./state.js";
import { showStrays } from "./strays.js";
import { printable } from "./text.js";
import { showTrace } from "./trace.js";
import { showWelcome } from "./welcome.js";
import { showWords, takeWords } from "./words.js";

drawWith(() => {
  showProblem(byId("trouble"), server.trouble);
  if (server.graphs?.length) show();
  keepFocus();
  const isWorking = sendQuestions() || !server.graphs || Boolean(server.trouble);
  document.body.toggleAttribute("data-working", isWorking);
});
if (!read().cues.length) byId("cues").focus();
meetServer();

function show() {
  if (!read().graph) amend({ graph: graphNamed("").name });
  const wordsError = takeWords(read());
  const state = read();
  const [graph, solver] = [graphNamed(state.graph), solverNamed(state.solver)];
  const addressError = rangeError(state);
  const request = state.cues.length && !addressError ? imagineRequest(state, solver) : undefined;
  const { answer, scene, rank, error, isWaiting } = askForScene(state, request);
  const added = scene ? addedTo(scene, state) : [];
  const whole = scene && { ...scene, imagined: [...scene.imagined, ...added] };
  // A fault in what all solvers share replaces the results. One of this solver's own leaves the others.
  const ownError = error && isOwn(error, solver) ? error : undefined;
  const sharedError = addressError ?? (ownError ? undefined : error);
  const isBlank = !state.cues.length && !state.texts.length;

  document.title = [state.cues.map(printable).join(", "), "Reverie"].filter(Boolean).join(" · ");
  showWelcome(isBlank ? (graph ?? graphNamed("")) : undefined);
  showControls(state, graph, answer?.unknown ?? []);
  showWords(state);
  showStrays(state, solver);
  showProblem(byId("problem"), wordsError || sharedError);
  showParameters(state, solver);

  // Until the next scene arrives, the last one stays, dimmed.
  byId("results").ariaBusy = isWaiting;
  if (!isWaiting) {
    byId("results").hidden = !request || Boolean(sharedError);
    for (const part of document.querySelectorAll(".of-scene")) part.hidden = !scene;
    for (const id of ["scene-problem", "parameter-problem"]) showProblem(byId(id), ownError);
    showRemarks(answer, state);
    showPicture(state, scene, graph);
    showLinks(state, whole, graph);
    showExpectations(state, whole);
  }
  byId("waiting").hidden = !(isWaiting && byId("results").hidden) || Boolean(server.trouble);
  if (scene) {
    showScene(scene, added);
    showAdditions(whole);
    showCode(state, request, scene, rank, graph);
  }
  hideOthersFacts(solver);
  showReRoll(state, solver, scene);
  showAlternatives(rank);
  showDaydream(state, error ? undefined : request);
  showSenses(error ? undefined : request);
  showSolvers(request && !sharedError ? state : undefined, solver);
  showTrace(error ? undefined : request, state.step, rank);
}

function isOwn({ code, field }, solver) {
  const ownFields = ["parameters", ...solver.parameters.map(({ name }) => name)];
  return ownFields.includes(field) || ["INTERNAL", "DEADLINE_EXCEEDED"].includes(code);
}
