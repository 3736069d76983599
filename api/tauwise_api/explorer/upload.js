// From a file to its profile. The server reads the file; the page never looks inside it.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";

const TEXT_OPTIONS = ["label", "exclude", "keep", "encoding"];
const SWITCHES = ["standardize", "decimal_comma"];
const LABEL_NAME = /^(label|y|target|class)$/i;
const PROMPT = [byId("file-name").textContent, byId("file-facts").textContent];

/**
 * Reports each step as `{message}`, `{problem}` or `{profile}`.
 * `retry` reads the file again, and `reset` puts a profile from elsewhere in its place.
 */
export function watchUploads(report) {
  const labels = byId("label");
  // In an untidy text file the server may find the header only once it knows the label's name.
  const other = new Option("Another name…", "");
  let file = null;
  let turn = 0;

  async function read({ columns }) {
    const mine = ++turn;
    const send = async (route, names) => {
      report({ message: `Reading ${file.name}…` });
      const reply = await ask(`${route}?${queryOf(names)}`, file);
      if (mine !== turn) return {};
      if (reply.problem) report({ problem: { ...reply.problem, field: reply.problem.field ?? "file" } });
      return reply;
    };
    describe(file.name, PROMPT[1]);
    if (columns) {
      const { answer } = await send("profiles/columns", ["encoding"]);
      if (!answer) return;
      labels.replaceChildren(new Option("Choose…", ""));
      for (const name of answer.columns) labels.add(new Option(name, name));
      labels.add(other);
      labels.value = answer.columns.find((name) => LABEL_NAME.test(name)) ?? "";
    }
    if (!labels.value) {
      labels.focus();
      return report({ message: `Choose the label column of ${file.name}.` });
    }
    const { answer, headers } = await send("profiles", [...TEXT_OPTIONS, ...SWITCHES]);
    if (!answer) return;
    describe(file.name, factsOf(answer), JSON.parse(headers.get("Tauwise-Notes") ?? "[]"));
    report({ profile: answer });
  }

  function take(chosen) {
    if (!chosen) return;
    file = chosen;
    labels.replaceChildren();
    byId("exclude").value = byId("keep").value = byId("file").value = "";
    byId("reading").hidden = false;
    read({ columns: true });
  }

  byId("file").addEventListener("change", ({ target }) => take(target.files[0]));
  byId("reading").addEventListener("change", ({ target }) => {
    const name = other.selected && target === labels && prompt("The name of the label column");
    if (name) labels.add(new Option(name, name, true, true), other);
    read({ columns: target.id === "encoding" || !labels.length });
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  });

  return {
    retry: () => file && read({ columns: !labels.length }),
    reset(profile) {
      [file, turn] = [null, turn + 1];
      byId("reading").hidden = true;
      describe(...(profile ? ["A profile, from the link", factsOf(profile)] : PROMPT));
    },
  };
}

function queryOf(names) {
  const options = names.map((name) => [name, byId(name)[SWITCHES.includes(name) ? "checked" : "value"]]);
  return new URLSearchParams(options.filter(([, value]) => value));
}

function describe(name, facts, notes = []) {
  byId("file-name").textContent = name;
  byId("file-facts").textContent = facts;
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note.replaceAll("`", ""))));
}

function factsOf({ counts, n_minority, n_majority, d }) {
  const count = (value) => Number(value).toLocaleString("en");
  const rows = counts
    ? `${counts.length} classes`
    : `${count(n_minority)} minority rows of ${count(n_minority + n_majority)}`;
  return `${rows}, ${count(d)} feature${d === 1 ? "" : "s"}`;
}
