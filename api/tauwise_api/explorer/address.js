// The view's state lives after the # of the address, which a browser never sends to a server.

import { DEFAULTS } from "./controls.js";

// Safari refuses more than a few changes of address a second.
const PAUSE_MS = 250;
// Mail and chat programs cut much longer links.
const LONGEST_VIEW = 7500;
const DIGITS = 9;
const CUT =
  "This link was cut short or altered on its way, and has lost its data. Ask for it again, or drop the file here.";
const TOO_LARGE =
  "The answer for this file was too large for a link. Drop the file here: the learner and the aim are set.";

let turn = 0;

/** Gives the controls' `texts`, and any `profile`, or else the file's `step`: `{advice}` or `{message}`, with
 * the `choices` by which the file was read. */
export async function readAddress() {
  turn += 1;
  const saved = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([name, text]) => [name, saved.get(name) ?? text]);
  const texts = Object.fromEntries(entries);
  try {
    if (saved.has("profile")) {
      return { texts: { ...texts, source: "statistics" }, profile: JSON.parse(saved.get("profile")) };
    }
    if (!saved.has("view")) return { texts };
    const { choices, ...view } = (await unpacked(saved.get("view"))) ?? {};
    // Links of 0.2 leave out the learner that was the default then.
    texts.file_learner = saved.get("file_learner") ?? "logistic";
    const isWhole = view.recommended && (view.question || texts.objective !== "accuracy");
    return { texts, step: isWhole ? { advice: shareable(view), choices } : { message: TOO_LARGE, choices } };
  } catch {
    return { texts: { ...texts, source: "file" }, step: { message: CUT } };
  }
}

export function writeAddress(texts, { profile, advice, choices }) {
  const mine = ++turn;
  setTimeout(async () => {
    if (mine !== turn) return;
    const saved = new URLSearchParams(Object.entries(texts).filter(([name, text]) => text !== DEFAULTS[name]));
    if (advice) saved.set("file_learner", texts.file_learner);
    // Last, so that wherever a link is cut, either nothing is lost or the checksum is.
    if (profile) saved.set("profile", JSON.stringify(profile));
    if (advice) saved.set("view", await viewOf(advice, choices));
    if (mine === turn) history.replaceState(null, "", saved.size ? `#${saved}` : location.pathname);
  }, PAUSE_MS);
}

/** The advice without its model, its report or single rows. Nor has it code, since anyone can write a link. */
function shareable({ profile, saved_model, report, suspect_rows, model, learner, plain, question, preparation, ...rest }) {
  const withoutCode = ({ estimator, ...settings }) => settings;
  return {
    probabilities: (question?.dataset ?? question?.profile)?.probabilities,
    ...rest,
    model: model && { name: model.name, negated: model.negated },
    learner: learner && withoutCode(learner),
    question: question && { ...question, learner: question.learner && withoutCode(question.learner) },
    plain: plain && { ...plain, learner: withoutCode(plain.learner) },
    preparation: { standardized: preparation.standardized, description: preparation.description },
  };
}

/** As much as fits. The summary behind the charts is the first to go. */
async function viewOf(advice, choices) {
  const { question, subgroups, ...least } = { ...shareable(advice), choices };
  for (const view of [{ ...least, subgroups, question }, { ...least, subgroups }, least, { choices }]) {
    const text = await packed(view);
    if (text.length <= LONGEST_VIEW) return text;
  }
  return packed(null);
}

const through = (transform, part) => new Response(new Blob([part]).stream().pipeThrough(transform));

/** JSON, gzipped, in the base 64 that addresses use. */
async function packed(value) {
  const shorten = (_, x) => (typeof x === "number" && !Number.isInteger(x) ? Number(x.toPrecision(DIGITS)) : x);
  const bytes = await through(new CompressionStream("gzip"), JSON.stringify(value, shorten)).arrayBuffer();
  const letters = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte));
  return btoa(letters.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function unpacked(text) {
  const letters = atob(text.slice(0, LONGEST_VIEW).replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(letters, (letter) => letter.charCodeAt(0));
  return through(new DecompressionStream("gzip"), bytes).json();
}
