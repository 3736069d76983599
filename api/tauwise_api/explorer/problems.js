// The API's messages in the page's own labels, and refusals beside their fields.

import { byId, element, isShown } from "./dom.js";

const form = byId("controls");
/** What a caller of the API would send, and what a person does here instead. */
const PHRASES = [
  [/Send a finite C\b/g, "Untick “No penalty”"],
  [/\bSend\b(?= a (larger|smaller|less)| the learner| `)/g, "Choose"],
  [/, or the learner\b/g, ", or choose"],
  [/ with a C, or `auto`/g, ""],
  [/Name it with `positive` (.*) or `positive` /g, "Set `positive`: the labels are $1 and "],
  [/Choose the learner\b/g, "Choose"],
  [/`"class_weight": "balanced"`, offsets [^,]*,/g, "balanced class weights,"],
  [/`recommended\.training`/g, "the recipe"],
  [/(?<=any other date, )`keep` it/g, "set `time` to “None”"],
  [/give it as `scores`/g, "set `learner` to “Scores in the file”"],
  [/Send the summary of its held-out scores/g, "Drop a file, or choose another aim"],
  [/\/v1\/tune/g, "`tune`"],
];
// The API's messages use these two names as verbs.
const VERBS = new Map([["keep", "untick"], ["exclude", "exclude"]]);
/** Names from outside the API, which a person can act on away from the page. */
const FOREIGN = /^(predict_proba|decision_function|tauwise \w+)$/;
const NAME = /`([^`]*)`|\/v1\/[\w-]+/g;

/**
 * The API marks its names as Markdown does. One that is a control here, or a choice, becomes its label.
 * The first sentence gives the cause. A later one that names something the page lacks is left out.
 */
export function inPageWords(message) {
  const text = PHRASES.reduce((text, [phrase, ours]) => text.replace(phrase, ours), String(message));
  const canBeFollowed = (sentence) => [...sentence.matchAll(NAME)].every(([, name]) => name && wordFor(name));
  const sentences = text.split(/(?<=\.)(?=\s)/).filter((sentence, i) => i === 0 || canBeFollowed(sentence));
  return sentences.join("").replace(NAME, (route, name) => (name === undefined ? route : (wordFor(name) ?? name)));
}

function wordFor(name) {
  if (FOREIGN.test(name)) return name;
  const field = fieldNamed(name);
  if (field && VERBS.has(name)) return VERBS.get(name);
  const button = firstShown(`button[id="${CSS.escape(name)}"]`);
  const shown = field?.querySelector("label[for], .label")?.firstChild ?? choiceNamed(name) ?? button;
  return shown && `“${shown.textContent.trim()}”`;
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
