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

/** Gives the controls' `texts`, and any `profile`, or else the file's `step`: `{advice}` or `{message}`. */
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
    const advice = await unpacked(saved.get("view"));
    return { texts, step: advice ? { advice } : { message: TOO_LARGE } };
  } catch {
    return { texts: { ...texts, source: "file" }, step: { message: CUT } };
  }
}

export function writeAddress(texts, { profile, advice }) {
  const mine = ++turn;
  setTimeout(async () => {
    if (mine !== turn) return;
    const saved = new URLSearchParams(Object.entries(texts).filter(([name, text]) => text !== DEFAULTS[name]));
    // Last, so that wherever a link is cut, either nothing is lost or the checksum is.
    if (profile) saved.set("profile", JSON.stringify(profile));
    if (advice) saved.set("view", await viewOf(advice));
    if (mine === turn) history.replaceState(null, "", saved.size ? `#${saved}` : location.pathname);
  }, PAUSE_MS);
}

/** The advice, with the summary behind its charts if that fits. It never holds code, since anyone can write a link. */
async function viewOf({ profile, question, model, preparation, ...rest }) {
  const answer = {
    ...rest,
    model: { name: model.name, negated: model.negated },
    preparation: { standardized: preparation.standardized, description: preparation.description },
  };
  for (const view of [{ ...answer, question }, answer]) {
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
