// Calls to the public API. Addresses are relative, to allow for a proxy's path prefix.

const KEY = "tauwise key";
const SECONDS_FOR_A_QUESTION = 30;
const SECONDS_FOR_A_FILE = 180;

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const keepKey = (key) => sessionStorage.setItem(KEY, key);
export const addressOf = (route) => new URL(`v1/${route}`, location.href).href;

/**
 * Resolves to `{answer}` or `{problem}`. The body is a file, or else is sent as JSON.
 * Aborting the `signal` drops the request, and the reply then means nothing.
 */
export async function ask({ route, body }, { accept = "application/json", signal } = {}) {
  const isFile = body instanceof File;
  if (isFile && (await hasChanged(body))) {
    const detail = `${body.name} has changed or moved since you chose it. Choose it again.`;
    return { problem: { code: "file_changed", detail } };
  }
  const headers = { Accept: accept, "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const seconds = isFile ? SECONDS_FOR_A_FILE : SECONDS_FOR_A_QUESTION;
  const late = new AbortController();
  const deadline = setTimeout(() => late.abort(), 1000 * seconds);
  signal = signal ? AbortSignal.any([signal, late.signal]) : late.signal;
  try {
    const sent = { method: "POST", headers, body: isFile ? body : JSON.stringify(body), signal };
    const response = await fetch(addressOf(route), sent);
    if (response.ok) return { answer: await response.json() };
    // A proxy's refusal is seldom JSON.
    const [{ status }, document] = [response, await response.json().catch(() => ({}))];
    return { problem: { detail: `The server gave the status ${status}.`, ...document, status } };
  } catch {
    const detail = `The server did not answer${late.signal.aborted ? ` within ${seconds} seconds` : ""}.`;
    return { problem: { status: 504, detail } };
  } finally {
    clearTimeout(deadline);
  }
}

/** Chromium refuses to read a file that has changed. Firefox would send it with its old length. */
async function hasChanged(file) {
  let size = 0;
  const counter = new WritableStream({ write: (chunk) => void (size += chunk.length) });
  return file.stream().pipeTo(counter).then(() => size !== file.size, () => true);
}

const MOST_IN_FLIGHT = 2;
const PATIENCE_MS = 500;

/**
 * Gives a function that takes requests as fast as a slider makes them, and shows their replies.
 *
 * Requests that come while two are out collapse into the newest. A reply is shown unless a newer
 * one has been, so the view moves during a drag and never moves backward. A null request drops
 * all that is on its way. `showLate` is told whether the view has been left waiting.
 */
export function follow(show, showLate, accept) {
  let asked = 0;
  let shown = 0;
  let inFlight = 0;
  let next = null;
  let patience = null;

  async function send() {
    if (shown < asked) patience ??= setTimeout(showLate, PATIENCE_MS, true);
    if (!next || inFlight >= MOST_IN_FLIGHT) return;
    const [request, turn] = [next, asked];
    next = null;
    inFlight += 1;
    const reply = await ask(request, { accept });
    inFlight -= 1;
    const isNewest = turn > shown;
    if (isNewest) reach(turn);
    send();
    if (isNewest) show(reply, request);
  }

  function reach(turn) {
    shown = turn;
    clearTimeout(patience);
    patience = null;
    showLate(false);
  }

  return (request) => {
    asked += 1;
    next = request;
    if (!request) reach(asked);
    send();
  };
}

/**
 * For requests too costly to repeat. `replyTo` gives the reply if this was also the last request
 * and has been answered. Otherwise it gives null, and `arrived` is called later. A new request is
 * sent after a pause, and drops the one before it.
 */
export function remember(arrived, pauseMs = 0) {
  let last = null;

  function forget() {
    last?.call.abort();
    last = null;
  }

  function replyTo(request) {
    if (request.route === last?.route && request.body === last.body) return last.reply;
    forget();
    const mine = (last = { ...request, call: new AbortController(), reply: null });
    setTimeout(async () => {
      if (mine === last) mine.reply = await ask(request, { signal: mine.call.signal });
      if (mine === last) arrived(mine.reply);
    }, pauseMs);
    return null;
  }

  return { replyTo, forget };
}
