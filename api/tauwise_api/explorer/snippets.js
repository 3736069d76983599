// The page's request as a curl call and as Python. Neither ever holds the key.

import { addressOf, hasKey } from "./api.js";
import { byId } from "./dom.js";

const KEY_VARIABLE = "TAUWISE_CLIENT_KEY";
const CONFIRMATION_MS = 1500;
const JSON_WORDS = { null: "null", true: "true", false: "false" };
const PYTHON_WORDS = { null: "None", true: "True", false: "False" };

/** With the code that trains the advised model, if there is any. A shared view has neither. */
export function showSnippets(request, recipe = "") {
  byId("code").hidden = !request;
  byId("model").hidden = !(request && recipe);
  if (!request) return;
  const { route, body, options } = request;
  const isFile = body instanceof File;

  byId("recipe").textContent = recipe;
  byId("curl").textContent = [
    `curl ${shellWord(addressOf(route))}`,
    ...(hasKey() ? [`-H "Authorization: Bearer $${KEY_VARIABLE}"`] : []),
    isFile ? `--data-binary ${shellWord(`@./${body.name}`)}` : `-d ${shellWord(literal(body, JSON_WORDS))}`,
  ].join(" \\\n  ");

  const server = new URL(".", location.href).href.replace(/\/$/, "");
  byId("python").textContent = [
    "import tauwise",
    "",
    `client = tauwise.Client(${JSON.stringify(server)})${hasKey() ? `  # reads ${KEY_VARIABLE}` : ""}`,
    ...(isFile ? ["answer = client.advise(", `    ${JSON.stringify(body.name)},`] : [`answer = client.${route}(`]),
    ...given(options ?? body).map(([name, value]) => `    ${name}=${literal(value, PYTHON_WORDS)},`),
    ")",
    "print(answer)",
  ].join("\n");
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const given = (record) => Object.entries(record).filter(([, value]) => value !== undefined);

/** JSON's strings and numbers are Python's too; only three words differ. */
function literal(value, words) {
  if (value === null || typeof value === "boolean") return words[value];
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, words)).join(", ")}]`;
  const pairs = given(value).map(([name, item]) => `${JSON.stringify(name)}: ${literal(item, words)}`);
  return `{${pairs.join(", ")}}`;
}

for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", async () => {
    const code = byId(button.dataset.copies);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected: now copy";
    }
    setTimeout(() => (button.textContent = "Copy"), CONFIRMATION_MS);
  });
}
