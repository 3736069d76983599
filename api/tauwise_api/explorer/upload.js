// From a file to the advice on it. The server reads the file and makes every choice left open.

import { remember } from "./api.js";
import { listColumns, showUses, tickedOptions } from "./columns.js";
import { byId, element } from "./dom.js";
import { count } from "./numbers.js";
import { inPageWords } from "./problems.js";

const READING = ["label", "groups", "standardize", "encoding"];
const LABEL_NAME = /^(label|y|target|class)$/i;
const NOT_A_TABLE = /^(image|video|audio)\/|^application\/pdf$/;
const PROMPT = [byId("file-name").textContent, byId("file-facts").textContent];
const NO_FILE = { message: "Drop a data file here, to see what training on it would miss." };
// Each advice is an upload and a fit, so a run of ticks or keystrokes asks only once.
const PAUSE_MS = 400;
// In an untidy text file the server may find the header only once it knows the label's name.
const otherLabel = new Option("Another name…", "");

/**
 * `stepFor(options)` gives how far the file has come: `{message}`, `{waiting}`, `{problem}` or
 * `{advice, request}`. `changed` is called when that may be different, and `chosen` for a new file.
 * `retry` forgets the server's replies, and `replace` puts a link's step in the file's place.
 */
export function watchUploads({ chosen, changed }) {
  let file = null;
  let withoutFile = NO_FILE;
  let awaitsCorrection = false;

  const listing = remember(({ answer }) => {
    if (answer) offerColumns(answer.columns);
    changed();
  });
  const advising = remember(({ answer }) => {
    if (answer) describe(file.name, answer);
    if (answer) showUses(answer.preparation.columns);
    changed();
  }, PAUSE_MS);

  function stepFor(options) {
    if (!file) return withoutFile;
    if (NOT_A_TABLE.test(file.type)) return refused({ detail: `${file.name} is not a table. ${PROMPT[1]}` });
    const reading = readingOptions();
    const listed = listing.replyTo(uploadOf(file, "profiles/columns", { encoding: reading.encoding }));
    if (!listed) return { waiting: `Reading ${file.name}…` };
    if (listed.problem) return refused(listed.problem);
    if (!reading.label) return { message: `Choose the label column of ${file.name}.` };

    const request = uploadOf(file, "advice", { ...reading, ...tickedOptions(), ...options });
    const reply = advising.replyTo(request);
    if (!reply) return { waiting: `Fitting a model to ${file.name}…` };
    return reply.problem ? refused(reply.problem) : { advice: reply.answer, request };
  }

  function refused(problem) {
    awaitsCorrection = problem.code === "file_changed";
    return { problem: { ...problem, field: problem.field || "file" } };
  }

  function retry() {
    listing.forget();
    advising.forget();
  }

  /** What was chosen for one file never acts on another, unless that is the same one corrected. */
  function start(next) {
    if (!(awaitsCorrection && next?.name === file?.name)) clearChoices();
    [file, awaitsCorrection] = [next, false];
    retry();
    describe(file?.name ?? PROMPT[0]);
    byId("reading").hidden = !file;
    byId("file").value = "";
  }

  function take(next) {
    if (!next) return;
    start(next);
    chosen();
  }

  byId("file").addEventListener("change", ({ target }) => take(target.files[0]));
  byId("reading").addEventListener("change", ({ target }) => {
    if (target.id === "label") offerLabels();
    const name = target.id === "label" && otherLabel.selected && prompt("The name of the label column");
    if (name) target.add(new Option(name, name, true, true), otherLabel);
    changed();
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  });

  return {
    stepFor,
    retry,
    isShared: () => !file && "advice" in withoutFile,
    replace(step) {
      start(null);
      withoutFile = step ?? NO_FILE;
      if (step?.advice) describe("A view shared by link", step.advice);
    },
  };
}

/** The request, with those `options` that are not blank. In its query a list is a line of CSV. */
function uploadOf(file, route, options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value.length !== 0);
  const cell = (name) => `"${name.replaceAll('"', '""')}"`;
  const query = given.map(([name, value]) => [name, Array.isArray(value) ? value.map(cell).join(",") : value]);
  return { route: `${route}?${new URLSearchParams(query)}`, options: Object.fromEntries(given), body: file };
}

function readingOptions() {
  const options = Object.fromEntries(READING.map((name) => [name, byId(name).value]));
  const standardize = { true: true, false: false }[options.standardize];
  return { ...options, standardize, decimal_comma: byId("decimal_comma").checked || undefined };
}

function clearChoices() {
  for (const name of READING) byId(name).value = "";
  byId("decimal_comma").checked = false;
  offerColumns([]);
  offerLabels();
}

function offerColumns(names) {
  for (const list of [byId("label"), byId("groups")]) {
    const before = list.value;
    list.length = 1;
    for (const name of names) list.add(new Option(name, name, false, name === before));
  }
  byId("label").add(otherLabel);
  byId("label").value ||= names.find((name) => LABEL_NAME.test(name)) ?? "";
  if (names.length && !byId("label").value) byId("label").focus();
  listColumns(names);
}

/** Names the two classes in the list of positive ones. With no labels, the list starts afresh. */
function offerLabels(labels) {
  const list = byId("file_positive");
  if (!labels) list.value = "";
  for (const [side, words] of [["minority", "rarer"], ["majority", "commoner"]]) {
    list.querySelector(`[value=${side}]`).text = labels ? `${labels[side]} (${words})` : `The ${words} label`;
  }
}

function describe(name, advice) {
  const notes = advice ? [advice.preparation.description, ...advice.notes] : [];
  byId("file-name").textContent = name;
  byId("file-facts").textContent = advice ? factsOf(advice.dataset) : PROMPT[1];
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, inPageWords(note))));
  if (advice && !advice.dataset.counts) offerLabels(advice.dataset.labels);
}

/** For an advice's `dataset`, or a profile. */
export function factsOf({ counts, n_minority, n_majority, d }) {
  const rows = counts
    ? `${count(counts.reduce((sum, each) => sum + each))} rows in ${count(counts.length)} classes`
    : `${count(n_minority)} minority rows of ${count(n_minority + n_majority)}`;
  return `${rows}, ${count(d)} feature${d === 1 ? "" : "s"}`;
}
