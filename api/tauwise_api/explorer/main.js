// Ties the controls to the answer, the charts and the address.

import { readAddress, writeAddress } from "./address.js";
import { say, showAnswer } from "./answer.js";
import { ask, follow, hasKey, keepKey } from "./api.js";
import { chartIn } from "./charts.js";
import { markFault, setValues, showWhen, values } from "./controls.js";
import { byId } from "./dom.js";
import { conditionsOf, requestsFor, tuningFor, valuesFrom } from "./requests.js";
import { showSnippets } from "./snippets.js";
import { watchUploads } from "./upload.js";

const NO_FILE = { message: "Drop a data file here, to see what training on it would miss." };

/** The last step of reading a file: `{message}`, `{problem}` or `{profile}`. */
let upload = NO_FILE;

const views = { answer: follow(showReply) };
for (const figure of document.querySelectorAll("figure")) views[figure.id] = chartIn(figure);
const uploads = watchUploads(takeUpload);

function update() {
  showWhen(conditionsOf(values(), upload.profile));
  if (byId("sweep").querySelector("label[hidden] :checked")) setValues({ against: "tau" });
  writeAddress(values(), upload.profile);

  const requests = requestsFor(values(), upload.profile);
  for (const [name, view] of Object.entries(views)) view(requests[name] ?? null);
  if (requests.answer) return showSnippets(requests.answer);
  say(upload.message ?? "", { clear: true });
  showProblem(upload.problem);
}

function showReply({ answer, problem }, request) {
  if (answer) {
    byId("key-form").hidden = true;
    showAnswer(answer, request);
  }
  showProblem(problem);
}

function showProblem(problem) {
  if (problem?.status === 401) return askForKey();
  markFault(problem);
  if (problem) say(`No answer: ${problem.detail}`);
}

function askForKey() {
  say("", { clear: true });
  byId("key-problem").textContent = hasKey() ? "The server did not accept that key." : "";
  if (byId("key-form").hidden) {
    byId("key-form").hidden = false;
    byId("key").focus();
  }
}

async function takeUpload(step) {
  upload = step;
  setValues({ source: "file" });
  if (step.profile?.kind === "profile") {
    // The right C depends on the features' scale, so no fixed default would do.
    if (values().learner === "auto") setValues({ learner: "logistic" });
    if (values().learner !== "max_margin") await tune();
  } else if (step.profile) {
    setValues({ C: "1", weights: "none" });
  }
  update();
}

/** Sets C and the class weights, unless the question has changed meanwhile. Gives any problem. */
async function tune() {
  const question = () => JSON.stringify([values(), upload.profile]);
  const asked = question();
  const { answer, problem } = await ask("tune", tuningFor(values(), upload.profile));
  if (question() !== asked) return null;
  if (answer) setValues(valuesFrom(answer));
  return problem;
}

function openAddress() {
  const { values, profile } = readAddress();
  upload = profile ? { profile } : NO_FILE;
  uploads.reset(profile);
  setValues(values);
  update();
}

addEventListener("hashchange", openAddress);
addEventListener("input", ({ target }) => {
  if (target.form === byId("controls") && !byId("upload").contains(target)) update();
});
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("tune").addEventListener("click", async () => {
  const problem = requestsFor(values(), upload.profile).answer && (await tune());
  if (problem) showProblem(problem);
  else update();
});
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  keepKey(byId("key").value.trim());
  byId("key").value = "";
  if (upload.problem) uploads.retry();
  else update();
  byId("key-form").hidden = true;
});
openAddress();
