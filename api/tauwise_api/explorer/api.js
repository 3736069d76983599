// Calls to the public API. Addresses are relative, to allow for a proxy's path prefix.

const KEY = "tauwise key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const keepKey = (key) => sessionStorage.setItem(KEY, key);
export const addressOf = (route) => new URL(`v1/${route}`, location.href).href;

/** Resolves to `{answer, headers}` or `{problem}`. The body is a file, or else is sent as JSON. */
export async function ask(route, body, accept = "application/json") {
  const headers = { Accept: accept };
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  if (!(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  try {
    const response = await fetch(addressOf(route), { method: "POST", headers, body });
    const document = await response.json();
    return response.ok ? { answer: document, headers: response.headers } : { problem: document };
  } catch {
    return { problem: { detail: "The server did not answer. Change a control to try again." } };
  }
}

const MOST_IN_FLIGHT = 2;

/**
 * Gives a function that takes requests as fast as a slider makes them, and shows their replies.
 *
 * Requests that come while two are out collapse into the newest. A reply is shown unless a newer
 * one has been, so the view moves during a drag and never moves backward. A null request drops
 * all that is on its way.
 */
export function follow(show, accept) {
  let asked = 0;
  let shown = 0;
  let inFlight = 0;
  let waiting = null;

  async function send() {
    if (!waiting || inFlight >= MOST_IN_FLIGHT) return;
    const [request, turn] = [waiting, asked];
    waiting = null;
    inFlight += 1;
    const reply = await ask(request.route, request.body, accept);
    inFlight -= 1;
    send();
    if (turn > shown) {
      shown = turn;
      show(reply, request);
    }
  }

  return (request) => {
    asked += 1;
    waiting = request;
    if (!request) shown = asked;
    send();
  };
}
