// The list of a file's columns, in which those to leave out are ticked.

import { byId, element } from "./dom.js";
import { count } from "./numbers.js";

const FEW = 8;
const MOST_LISTED = 200;
const NOT_FEATURES = ["left_out", "excluded"];
/** A column that is chosen as one of these is not in the list. */
const ROLES = ["label", "groups", "time"];

let names = [];
/** How the server last used each column, such as "number" or "category". */
let uses = new Map();
/** The columns that the server leaves out unless told to keep them. */
let doubted = new Set();
/** The user's own choices: true to leave a column out. */
let ticks = new Map();
/** The column that the server takes for the time, unless told to keep it. */
let dated;

export function listColumns(columns) {
  [names, uses] = [columns, new Map()];
  ticks = new Map([...ticks].filter(([name]) => names.includes(name)));
  doubted = new Set([...doubted].filter((name) => ticks.has(name)));
  dated = names.find((name) => name === dated);
  byId("find").value = "";
  byId("find").hidden = names.length <= FEW;
  draw();
}

export function showUses(columns) {
  uses = new Map(columns.map(({ name, use }) => [name, use]));
  for (const [name, use] of uses) {
    if (use === "left_out") doubted.add(name);
    if (use === "time" && !byId("time").value) dated = name;
  }
  draw();
}

/** The options `exclude` and `keep`, each a list of names. */
export function tickedOptions(isTimeless) {
  const chosen = [...ticks.keys()].filter(isOffered);
  const exclude = chosen.filter((name) => ticks.get(name));
  const keep = chosen.filter((name) => !ticks.get(name) && doubted.has(name));
  return { exclude, keep: isTimeless && dated && !exclude.includes(dated) ? [...keep, dated] : keep };
}

/** The user's ticks, for a link. */
export const savedTicks = () => ({ ticks: [...ticks], doubted: [...doubted].filter((name) => ticks.has(name)), dated });

export function restoreTicks(saved) {
  [ticks, doubted, dated] = [new Map(saved.ticks), new Set(saved.doubted), saved.dated];
  draw();
}

const isOffered = (name) => ROLES.every((role) => name !== byId(role).value);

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
for (const id of ROLES) byId(id).addEventListener("change", draw);
