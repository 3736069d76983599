// The view's state lives after the # of the address, which a browser never sends to a server.

import { DEFAULTS } from "./controls.js";

// Safari refuses more than a few changes of address a second.
const PAUSE_MS = 250;
let pending;

export function readAddress() {
  clearTimeout(pending);
  const saved = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([name, value]) => [name, saved.get(name) ?? value]);
  return { values: Object.fromEntries(entries), profile: parsed(saved.get("profile")) };
}

export function writeAddress(values, profile) {
  const changed = Object.entries(values).filter(([name, value]) => value !== DEFAULTS[name]);
  const saved = new URLSearchParams(changed);
  if (profile && values.source === "file") saved.set("profile", JSON.stringify(profile));
  clearTimeout(pending);
  const address = saved.size ? `#${saved}` : location.pathname;
  pending = setTimeout(() => history.replaceState(null, "", address), PAUSE_MS);
}

/** A link that was cut short has lost its profile, and the page then asks for the file. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
