// From a file to the advice on it. The server reads the file and makes every choice left open.

import { remember } from "./api.js";
import { listColumns, restoreTicks, savedTicks, showUses, tickedOptions } from "./columns.js";
import { resetQuestion } from "./controls.js";
import { byId, isShown } from "./dom.js";
import { count } from "./numbers.js";

const COLUMN_LISTS = ["label", "groups", "time", "by"];
const READING = [...COLUMN_LISTS, "standardize", "encoding"];
const LABEL_NAME = /^(label|y|target|class)$/i;
const NOT_A_TABLE = /^(image|video|audio)\/|^application\/pdf$/;
const PROMPT = [byId("file-name").textContent, byId("file-facts").textContent];
const NO_FILE = { message: "Drop a data file here, to see what training on it would miss." };
// Each advice is an upload and a fit, so a run of ticks or keystrokes asks only once.
const PAUSE_MS = 400;
// In an untidy text file the server may find the header only once it knows the label's name.
const otherLabel = new Option("Another name…", "");
const noTime = new Option("None", "");

/**
 * `stepFor(options)` gives how far the file has come: `{message}`, `{waiting}`, `{problem}` or
 * `{advice, request, choices}`, where `choices` say how it was read. `changed` is called when that
 * may be different, and `chosen` for a new file.
 * `retry` forgets the server's replies, and `replace` puts a link's step in the file's place.
 */
export function watchUploads({ chosen, changed }) {
  let file = null;
  let withoutFile = NO_FILE;
  let awaitsCorrection = false;
  /** Whether the learner and the objective have been used on this file. */
  let wasAsked = false;
  /** A link's choices, which wait for its file. */
  let linked = null;

  const listing = remember(({ answer }) => {
    if (answer) offerColumns(answer.columns);
    if (answer && linked) {
      if (linked.columns === fingerprint(answer.columns)) restoreChoices(linked);
      else startAfresh(answer.columns);
      linked = null;
    }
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
    if (reading.scores?.length === 0) return { message: `Choose the column of scores in ${file.name}.` };

    wasAsked = true;
    const request = uploadOf(file, "advice", { ...reading, ...options, file_name: file.name });
    const reply = advising.replyTo(request);
    if (!reply) return { waiting: `${reading.scores ? "Reading the scores in" : "Fitting a model to"} ${file.name}…` };
    if (reply.problem) return refused(reply.problem);
    return { advice: reply.answer, request, choices: savedChoices(listed.answer.columns) };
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
    if (!(awaitsCorrection && next?.name === file?.name)) {
      if (wasAsked) resetQuestion();
      wasAsked = false;
      clearChoices();
      byId("encoding").value = linked?.encoding ?? "";
    }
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
    // The side that was positive belongs to the last column's labels.
    if (target.id === "label" && wasAsked) byId("file_positive").value = "";
    const name = target.id === "label" && otherLabel.selected && prompt("The name of the label column");
    if (name) addLabel(name);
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
      [withoutFile, linked] = [step ?? NO_FILE, step?.choices];
      if (step?.advice) describe("A view shared by link", step.advice);
    },
  };
}

/** The request, with those `options` that are not blank. In its query a list is a line of CSV. */
export function uploadOf(file, route, options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value.length !== 0);
  const cell = (name) => `"${name.replaceAll('"', '""')}"`;
  const query = given.map(([name, value]) => [name, Array.isArray(value) ? value.map(cell).join(",") : value]);
  return { route: `${route}?${new URLSearchParams(query)}`, options: Object.fromEntries(given), body: file };
}

/** Those that apply to the chosen model. */
function readingOptions() {
  const inUse = READING.filter((name) => isShown(byId(name)));
  const options = Object.fromEntries(inUse.map((name) => [name, byId(name).value]));
  return {
    ...options,
    standardize: { true: true, false: false }[options.standardize],
    decimal_comma: byId("decimal_comma").checked || undefined,
    ...(isShown(byId("score_columns")) ? { scores: scoreColumns() } : tickedOptions(noTime.selected)),
  };
}

const scoreColumns = () => Array.from(byId("score_columns").selectedOptions, ({ value }) => value);

/** Tells a link's own file from another, without putting every column's name in the link. */
const fingerprint = (names) =>
  [...JSON.stringify(names)].reduce((hash, letter) => (Math.imul(hash, 31) + letter.codePointAt(0)) | 0, 0);

function savedChoices(names) {
  return {
    columns: fingerprint(names),
    ...Object.fromEntries(READING.map((name) => [name, byId(name).value])),
    decimal_comma: byId("decimal_comma").checked,
    scores: scoreColumns(),
    isTimeless: noTime.selected,
    ...savedTicks(),
  };
}

function restoreChoices(saved) {
  for (const name of READING) byId(name).value = saved[name];
  if (byId("label").selectedIndex === -1) addLabel(saved.label);
  byId("decimal_comma").checked = saved.decimal_comma;
  for (const option of byId("score_columns").options) option.selected = saved.scores.includes(option.value);
  if (saved.isTimeless) noTime.selected = true;
  restoreTicks(saved);
}

function clearChoices() {
  for (const name of READING) byId(name).value = "";
  byId("decimal_comma").checked = false;
  offerColumns([]);
  offerLabels();
}

function startAfresh(names) {
  resetQuestion();
  clearChoices();
  offerColumns(names);
}

const addLabel = (name) => byId("label").add(new Option(name, name, true, true), otherLabel);

function offerColumns(names) {
  const wasTimeless = noTime.selected && names.length > 0;
  for (const list of [...COLUMN_LISTS, "score_columns"].map(byId)) {
    const before = Array.from(list.selectedOptions, ({ value }) => value);
    list.length = list.multiple ? 0 : 1;
    for (const name of names) list.add(new Option(name, name, false, before.includes(name)));
  }
  byId("label").add(otherLabel);
  byId("time").add(noTime, 1);
  noTime.selected = wasTimeless;
  byId("label").value ||= names.find((name) => LABEL_NAME.test(name)) ?? "";
  if (names.length && !byId("label").value) byId("label").focus();
  listColumns(names);
}

/** Names the two classes in the list of positive ones. */
function offerLabels(labels) {
  const list = byId("file_positive");
  for (const [side, words] of [["minority", "rarer"], ["majority", "commoner"]]) {
    list.querySelector(`[value=${side}]`).text = labels ? `${labels[side]} (${words})` : `The ${words} label`;
  }
}

function describe(name, advice) {
  byId("file-name").textContent = name;
  byId("file-facts").textContent = advice ? factsOf(advice.dataset, advice.model ? "feature" : "score column") : PROMPT[1];
  if (advice && !advice.dataset.counts) offerLabels(advice.dataset.labels);
}

/** For an advice's `dataset`, or a profile. */
export function factsOf({ counts, n_minority, n_majority, d }, unit = "feature") {
  const rows = counts
    ? `${count(counts.reduce((sum, each) => sum + each))} rows in ${count(counts.length)} classes`
    : `${count(n_minority)} minority rows of ${count(n_minority + n_majority)}`;
  return `${rows}, ${count(d)} ${unit}${d === 1 ? "" : "s"}`;
}
