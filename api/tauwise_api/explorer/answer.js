// Puts an answer on the page, or a message in its place.

import { byId, element } from "./dom.js";
import { inPageWords } from "./problems.js";

/** In place of an answer. What is left of the last one is greyed, or with `clear` hidden. */
export function say(message, { clear = false } = {}) {
  const results = byId("results").dataset;
  byId("sentence").replaceChildren(inPageWords(message));
  results.state = clear || results.state === "empty" ? "empty" : "outdated";
}

/** Greys what is shown, under a sign that says what the page waits for. No text takes it down. */
export function showWaiting(text = "") {
  byId("waiting").textContent = text;
}

export function showAnswer({ sentence, head, rows, remarks, subgroups }, { warnings, preparation, notes = [] }) {
  const items = (messages) => messages.map((message) => element("li", {}, inPageWords(message)));
  byId("sentence").replaceChildren(...sentence);
  fill(byId("errors"), { head, rows });
  fill(byId("subgroups"), subgroups ?? { head: [], rows: [] });
  byId("by-subgroup").hidden = !subgroups;
  byId("remarks").replaceChildren(...remarks.map((parts) => element("li", {}, ...parts)));
  byId("notes").replaceChildren(...items(preparation ? [preparation.description, ...notes] : []));
  byId("warnings").replaceChildren(...items(warnings.map(({ message }) => message)));
  byId("results").dataset.state = "current";
}

function fill(table, { head, rows }) {
  const headings = head.map((parts) => element("th", { scope: "col" }, ...parts));
  table.replaceChildren(element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows.map(rowOf)));
}

function rowOf({ title, cells, advised }) {
  const data = cells.map((parts) => element("td", {}, ...parts));
  return element("tr", { className: advised ? "advice" : "" }, element("th", { scope: "row" }, ...title), ...data);
}
