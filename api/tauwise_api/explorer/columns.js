// The list of a file's columns, in which those to leave out are ticked.

import { byId, element } from "./dom.js";
import { count } from "./numbers.js";

const FEW = 8;
const MOST_LISTED = 200;
const NOT_FEATURES = ["left_out", "excluded"];

let names = [];
/** How the server last used each column, such as "number" or "category". */
let uses = new Map();
/** The columns that the server leaves out unless told to keep them. */
let doubted = new Set();
/** The user's own choices: true to leave a column out. */
let ticks = new Map();

export function listColumns(columns) {
  [names, uses, doubted] = [columns, new Map(), new Set()];
  ticks = new Map([...ticks].filter(([name]) => names.includes(name)));
  byId("find").value = "";
  byId("find").hidden = names.length <= FEW;
  draw();
}

export function showUses(columns) {
  uses = new Map(columns.map(({ name, use }) => [name, use]));
  for (const [name, use] of uses) if (use === "left_out") doubted.add(name);
  draw();
}

/** The options `exclude` and `keep`, each a list of names. */
export function tickedOptions() {
  const chosen = [...ticks.keys()].filter(isOffered);
  return {
    exclude: chosen.filter((name) => ticks.get(name)),
    keep: chosen.filter((name) => !ticks.get(name) && doubted.has(name)),
  };
}

const isOffered = (name) => name !== byId("label").value && name !== byId("groups").value;

function draw() {
  const sought = byId("find").value.toLowerCase();
  const found = names.filter((name) => isOffered(name) && name.toLowerCase().includes(sought));
  const focused = byId("columns").querySelector(":focus")?.value;
  const items = found.slice(0, MOST_LISTED).map(item);
  if (found.length > MOST_LISTED) {
    items.push(element("small", {}, `${count(found.length - MOST_LISTED)} more: find them by name`));
  }
  byId("columns").replaceChildren(...items);
  items[found.indexOf(focused)]?.control.focus({ preventScroll: true });
}

function item(name) {
  const box = element("input", { type: "checkbox", value: name, checked: ticks.get(name) ?? doubted.has(name) });
  box.ariaLabel = name;
  box.addEventListener("change", () => ticks.set(name, box.checked));
  const use = NOT_FEATURES.includes(uses.get(name)) ? "" : (uses.get(name) ?? "");
  return element("label", { className: "check" }, box, element("bdi", {}, name), element("small", {}, use));
}

byId("find").addEventListener("input", draw);
for (const id of ["label", "groups"]) byId(id).addEventListener("change", draw);
