// The API's messages in the page's own labels, and refusals beside their fields.

import { byId, element, isShown } from "./dom.js";

const form = byId("controls");
// The API's messages use these two names as verbs.
const VERBS = new Map([["keep", "untick"], ["exclude", "exclude"]]);
const ADVICE_ON_CURL = /(?<=\.) [^.]*`curl .*$/;

/** The API marks its names as Markdown does. One that is a control here, or a choice, becomes its label. */
export function inPageWords(message) {
  return String(message).replace(ADVICE_ON_CURL, "").replace(/`([^`]*)`/g, (_, name) => {
    if (VERBS.has(name)) return VERBS.get(name);
    const label = fieldNamed(name)?.querySelector("label[for], .label");
    const shown = label?.firstChild ?? choiceNamed(name);
    return shown ? `“${shown.textContent.trim()}”` : name;
  });
}

/** Puts a refusal beside the field at fault, in place of the last. */
export function markFault(problem) {
  byId("fault")?.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
  const field = fieldHolding(problem?.field ?? "");
  if (!field) return;
  field.append(element("p", { id: "fault", className: "problem" }, inPageWords(problem.detail)));
  field.closest("details")?.setAttribute("open", "");
  const control = field.querySelector("input, select");
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", "fault");
}

const firstShown = (selector) => [...form.querySelectorAll(selector)].find(isShown);
const fieldNamed = (name) => firstShown(`[data-field~="${CSS.escape(name)}"]`);
const choiceNamed = (name) => firstShown(`:is(#learner, #file_learner, #objective) [value="${CSS.escape(name)}"]`);

/** The visible field for a dotted path such as `dataset.pi`, or else for its parent. */
function fieldHolding(path) {
  return path && (fieldNamed(path) ?? fieldHolding(path.split(".").slice(0, -1).join(".")));
}
