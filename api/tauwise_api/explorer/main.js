// Ties the controls to the answer, the charts and the address.

import { readAddress, writeAddress } from "./address.js";
import { say, showAnswer, showWaiting } from "./answer.js";
import { ask, follow, hasKey, keepKey } from "./api.js";
import { chartIn } from "./charts.js";
import { setTexts, showWhen, texts, unclearNumber, values } from "./controls.js";
import { byId } from "./dom.js";
import { offerDownloads } from "./downloads.js";
import { figure } from "./numbers.js";
import { inPageWords, markFault } from "./problems.js";
import {
  adviceOptions, adviceRequests, conditionsOf, forecastRequests, tunedTexts, tuningRequest,
} from "./requests.js";
import { showSnippets } from "./snippets.js";
import { factsOf, watchUploads } from "./upload.js";
import { ofAbstention, ofAdvice, ofForecast, ofManyClasses } from "./wording.js";

/** A profile from the address, which stands in for the statistics. */
let profile = null;
/** The tab whose answer is on the page. */
let shownSource = null;
/** Drops the search for C that is under way. */
let search = null;

const views = { answer: follow(showForecast, (isLate) => showWaiting(isLate ? "Waiting for the server…" : "")) };
for (const figure of document.querySelectorAll("figure")) views[figure.id] = chartIn(figure, askForKey);
const uploads = watchUploads({
  changed: update,
  chosen() {
    setTexts({ source: "file" });
    shownSource = null;
    update();
  },
});

function update() {
  const { source } = values();
  if (source !== shownSource) say("", { clear: true });
  shownSource = source;
  search?.abort();
  showWhen(conditionsOf(values(), profile, uploads.isShared()));
  if (byId("sweep").querySelector("label[hidden] :checked")) setTexts({ against: "tau" });

  const problem = unclearNumber();
  if (problem) show({ problem });
  else if (source === "file") show(uploads.stepFor(adviceOptions(values())));
  else show({ requests: forecastRequests(values(), profile) });
}

/** A step is `{requests}` for a forecast, or one of a file's steps. */
function show({ requests, advice, request, choices, waiting, message, problem }) {
  writeAddress(texts(), { advice, choices, profile: shownSource !== "file" && profile });
  if (advice) requests = adviceRequests(advice, values());
  // A model that was fitted for another objective is not the one to take away.
  const model = requests?.answer ? null : advice?.model;
  offerDownloads(model ? request : undefined);
  for (const [name, view] of Object.entries(views)) {
    view(requests?.[name] ?? null);
    if (requests && name !== "answer") byId(name).hidden = !requests[name];
  }
  // Anyone can write a link, so an advice that came in one gives no code.
  if (requests) showSnippets(advice && !request ? null : (requests.answer ?? request), model?.recipe);
  if (requests?.answer) return;

  showWaiting(waiting);
  showProblem(problem);
  if (message) say(message, { clear: true });
  if (waiting && byId("results").dataset.state !== "current") say("");
  if (advice) showAnswer(ofAdvice(advice), advice);
}

function showForecast({ answer, problem }, { route, body, advice }) {
  showProblem(problem);
  if (!answer) return;
  byId("key-form").hidden = true;
  if (advice) {
    // The advice's warnings about the file still hold.
    const warnings = new Map([...advice.warnings, ...answer.warnings].map((each) => [each.code, each]));
    return showAnswer(ofAbstention(answer, advice, body.objective), { ...advice, warnings: [...warnings.values()] });
  }
  const words =
    route === "multiclass"
      ? ofManyClasses(answer, `logistic regression at C = ${figure(body.C)}`)
      : ofForecast(answer, body.dataset.labels);
  showAnswer(words, answer);
}

function showProblem(problem) {
  byId("retry").hidden = !(problem?.status >= 429);
  if (problem?.status === 401) {
    say("", { clear: true });
    return askForKey();
  }
  markFault(problem);
  if (problem) say(`No answer: ${problem.detail}`);
}

function askForKey() {
  byId("key-problem").textContent = hasKey() ? "The server did not accept that key." : "";
  if (byId("key-form").hidden) {
    byId("key-form").hidden = false;
    byId("key").focus();
  }
}

function retry() {
  uploads.retry();
  update();
}

/** Sets C and the class weights to those of /v1/tune, or says why they are as they were. */
async function tune() {
  const call = (search = new AbortController());
  byId("tune").disabled = true;
  byId("tuning").textContent = "Searching…";
  const { answer, problem } = await ask(tuningRequest(values(), profile), { signal: call.signal });
  byId("tune").disabled = false;
  const failure = call.signal.aborted ? "The question changed during the search." : problem?.detail;
  byId("tuning").textContent = failure ? `C is as it was. ${inPageWords(failure)}` : "";
  if (failure) return;
  setTexts(tunedTexts(answer));
  update();
}

async function openAddress() {
  const opened = await readAddress();
  profile = opened.profile ?? null;
  shownSource = null;
  try {
    if (profile) byId("profile-facts").textContent = factsOf(profile);
    uploads.replace(opened.step);
    setTexts(opened.texts);
    update();
  } catch {
    // Only a link can hold an advice of another shape.
    uploads.replace({ message: "This link holds a view that this server cannot show. Drop the file here." });
    update();
  }
}

addEventListener("hashchange", openAddress);
addEventListener("input", ({ target }) => {
  if (target.form !== byId("controls") || byId("upload").contains(target)) return;
  if (byId("tune").closest(".field").contains(target)) byId("tuning").textContent = "";
  update();
});
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("tune").addEventListener("click", tune);
byId("retry").addEventListener("click", retry);
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  keepKey(byId("key").value.trim());
  byId("key").value = "";
  byId("key-form").hidden = true;
  retry();
});
// A phone's keyboard slides the page under the top of the screen, where the answer is to stay.
visualViewport.addEventListener("scroll", () => {
  byId("lead").style.top = `${visualViewport.scale > 1 ? 0 : visualViewport.offsetTop}px`;
});
openAddress();
