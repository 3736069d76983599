// The form: its values, its sliders, which parts of it show, and the refusals beside its fields.

import { byId, element } from "./dom.js";

const form = byId("controls");
const SLIDER_STEPS = 100;
const sliders = [...form.querySelectorAll("[data-log], [data-linear]")].map(addSlider);

/** Every named control's value, as text. */
export function values() {
  const entries = Object.fromEntries(new FormData(form));
  for (const input of form.querySelectorAll("[type=number]")) {
    entries[input.name] = input.validity.badInput ? "NaN" : input.value;
  }
  return entries;
}

export const DEFAULTS = { ...values(), no_penalty: "" };

export function setValues(changes) {
  for (const [name, value] of Object.entries(changes)) {
    const control = form.elements[name];
    if (name === "weights") offerWeights(value);
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value;
    if (control.selectedIndex === -1) control.value = DEFAULTS[name];
  }
  for (const follow of sliders) follow();
}

/** Shows the elements whose `data-when` names one of these conditions, and hides the others. */
export function showWhen(conditions) {
  for (const part of document.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").some((name) => conditions.includes(name));
  }
  for (const input of byId("C").parentElement.querySelectorAll(":scope > input")) {
    input.disabled = conditions.includes("no_penalty");
  }
}

/** Puts a refusal beside the field at fault, in place of the last. */
export function markFault(problem) {
  byId("fault")?.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
  const field = fieldNamed(problem?.field ?? "");
  if (!field) return;
  field.append(element("p", { id: "fault", className: "problem" }, plain(problem.detail)));
  field.closest("details")?.setAttribute("open", "");
  const control = field.querySelector("input, select");
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", "fault");
}

/** The API's messages mark names as Markdown does. */
export const plain = (message) => String(message).replaceAll("`", "");

/** The visible field for a dotted path such as `dataset.pi`, or else for its parent. */
function fieldNamed(path) {
  if (!path) return null;
  const field = form.querySelector(`[data-field~="${CSS.escape(path)}"]`);
  if (field && !field.closest("[hidden]")) return field;
  return fieldNamed(path.split(".").slice(0, -1).join("."));
}

/** Tuned weights, written minority:majority, become the list's third choice. */
function offerWeights(value) {
  const { options } = byId("weights");
  options.length = 2;
  if (value.includes(":")) options[2] = new Option(value.replace(":", " to "), value);
}

/** Gives the function that moves the slider to its field's value. */
function addSlider(input) {
  const { log, linear } = input.dataset;
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = (log ?? linear).split(" ").map((end) => warp(Number(end)));
  const slider = element("input", { type: "range", min: 0, max: SLIDER_STEPS });
  slider.ariaLabel = input.labels[0].textContent;
  input.after(slider);

  slider.addEventListener("input", () => {
    const value = unwarp(low + ((high - low) * slider.value) / SLIDER_STEPS);
    slider.ariaValueText = input.value = Number(value.toPrecision(log ? 2 : 3));
  });
  function follow() {
    slider.value = (SLIDER_STEPS * (warp(Number(input.value)) - low)) / (high - low);
    slider.ariaValueText = input.value;
  }
  input.addEventListener("input", follow);
  return follow;
}
