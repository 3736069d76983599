// The files that go with an advice. They are large, so each is asked for only on a click.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";
import { inPageWords } from "./problems.js";
import { uploadOf } from "./upload.js";

/** Under the option of /v1/advice that asks for it, which is also its button's id. */
const FILES = {
  save: {
    name: "model.joblib",
    content: ({ saved_model }) => Uint8Array.from(atob(saved_model), (letter) => letter.charCodeAt(0)),
  },
  report: { name: "report.html", content: ({ report }) => report },
};

let offered;
/** Drops the downloads of the advice on offer. */
let calls = new AbortController();

/** For the request whose advice is shown, if it fits a model. */
export function offerDownloads(request) {
  if (request?.route === offered?.route && request?.body === offered?.body) return;
  calls.abort();
  [offered, calls] = [request, new AbortController()];
  byId("downloads").hidden = !request;
  byId("download-state").textContent = "";
}

async function download(option) {
  const [{ name, content }, { signal }] = [FILES[option], calls];
  byId(option).disabled = true;
  byId("download-state").textContent = `Preparing ${name}…`;
  const request = uploadOf(offered.body, "advice", { ...offered.options, [option]: true });
  const { answer, problem } = await ask(request, { signal });
  byId(option).disabled = false;
  if (signal.aborted) return;
  byId("download-state").textContent = problem ? `No ${name}: ${inPageWords(problem.detail)}` : "";
  if (problem) return;
  const href = URL.createObjectURL(new Blob([content(answer)], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
}

for (const option of Object.keys(FILES)) byId(option).addEventListener("click", () => download(option));
