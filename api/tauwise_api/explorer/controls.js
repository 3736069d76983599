// The form: its values, its sliders, and which parts of it show.

import { byId, element, isShown } from "./dom.js";
import { readNumber } from "./numbers.js";

const form = byId("controls");
const SLIDER_STEPS = 100;
const numeric = [...form.querySelectorAll("[inputmode=decimal]")];
const numberIn = (input) => readNumber(input.value, input.dataset.unit);
const sliders = [...form.querySelectorAll("[data-log], [data-linear]")].map(addSlider);

/** Every named control's value as text, whether or not it is shown or enabled. */
export function texts() {
  const named = [...form.elements].filter(({ name, type, checked }) => name && (type !== "radio" || checked));
  const textOf = ({ type, checked, value }) => (type === "checkbox" && !checked ? "" : value);
  return Object.fromEntries(named.map((control) => [control.name, textOf(control)]));
}

export const DEFAULTS = texts();

/** The same, with numbers as numbers. */
export function values() {
  return { ...texts(), ...Object.fromEntries(numeric.map((input) => [input.name, numberIn(input).value])) };
}

/** The problem with the first number in use that is missing or unclear, if there is one. */
export function unclearNumber() {
  for (const input of numeric.filter((input) => isShown(input) && !input.matches(":disabled"))) {
    const isMissing = !input.value.trim() && !input.placeholder;
    const doubt = isMissing ? "is empty. Type a number" : numberIn(input).doubt;
    const [field] = input.closest("[data-field]").dataset.field.split(" ");
    if (doubt) return { field, detail: `\`${field}\` ${doubt}.` };
  }
  return null;
}

export function setTexts(changes) {
  for (const [name, text] of Object.entries(changes)) {
    const control = form.elements[name];
    if (name === "weights") offerWeights(text);
    if (control.type === "checkbox") control.checked = Boolean(text);
    else control.value = text;
    if (control.selectedIndex === -1) control.value = DEFAULTS[name];
  }
  for (const follow of sliders) follow();
}

/** Puts back the learner and the objective of a file, which would seldom suit another. */
export function resetQuestion() {
  const named = [...form.querySelectorAll("[data-per-file] [name]")];
  setTexts(Object.fromEntries(named.map(({ name }) => [name, DEFAULTS[name]])));
}

/** Shows the elements whose `data-when` names one of these conditions; `data-off` disables. */
export function showWhen(conditions) {
  const holds = (names) => names.split(" ").some((name) => conditions.includes(name));
  for (const part of document.querySelectorAll("[data-when]")) part.hidden = !holds(part.dataset.when);
  for (const part of form.querySelectorAll("[data-off]")) part.disabled = holds(part.dataset.off);
}

/** Tuned weights, written minority:majority, become the list's third choice. */
function offerWeights(text) {
  const { options } = byId("weights");
  options.length = 2;
  if (text.includes(":")) options[2] = new Option(text.replace(":", " to "), text);
}

/** Gives the function that moves the slider to its field's value. */
function addSlider(input) {
  const { log, linear, off } = input.dataset;
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = (log ?? linear).split(" ").map((end) => warp(Number(end)));
  const slider = element("input", { type: "range", min: 0, max: SLIDER_STEPS });
  slider.ariaLabel = input.labels[0].textContent;
  if (off) slider.dataset.off = off;
  input.after(slider);

  slider.addEventListener("input", () => {
    const value = unwarp(low + ((high - low) * slider.value) / SLIDER_STEPS);
    slider.ariaValueText = input.value = Number(value.toPrecision(log ? 2 : 3));
  });
  function follow() {
    slider.value = (SLIDER_STEPS * (warp(numberIn(input).value) - low)) / (high - low);
    slider.ariaValueText = input.value;
  }
  input.addEventListener("input", follow);
  return follow;
}

// On leaving a field, it shows how its text was read.
for (const input of numeric) {
  input.addEventListener("change", () => (input.value = numberIn(input).value ?? input.value));
}
