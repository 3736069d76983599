// The answer in words, and its table. Every number is the API's, only rounded.

import { plain } from "./controls.js";
import { byId, element } from "./dom.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const percents = ([low, high]) => `${(100 * low).toFixed(1)}–${percent(high)}`;
const figure = (value) => String(Number(value.toPrecision(3))).replace("-", "−");
const strong = (text, className = "") => element("b", { className }, text);
const quoted = (label) => element("bdi", {}, `“${label}”`);
const aside = (text) => element("small", {}, text);

/** In place of an answer. What is left of the last one is greyed, or with `clear` hidden. */
export function say(message, { clear = false } = {}) {
  const results = byId("results").dataset;
  byId("sentence").replaceChildren(plain(message));
  results.state = clear || results.state === "empty" ? "empty" : "outdated";
}

export function showAnswer(answer, { route, body }) {
  const { sentence, head, rows, remark } =
    route === "multiclass"
      ? ofManyClasses(answer, body.C)
      : ofTwoClasses(answer, body.dataset.labels);
  const headings = head.map((text) => element("th", { scope: "col" }, text));
  byId("sentence").replaceChildren(...sentence);
  byId("errors").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  byId("remark").textContent = remark;
  byId("warnings").replaceChildren(
    ...answer.warnings.map(({ message }) => element("li", {}, plain(message))),
  );
  byId("results").dataset.state = "current";
}

function ofTwoClasses({ learner, errors, recommended: { threshold, tau } }, labels) {
  const name = (side) => (labels ? quoted(labels[side]) : `the ${side}`);
  const share = (errors, side, className) => [
    strong(percent(errors[side]), className),
    ...(errors.interval ? ["\u00a0", aside(`(${percents(errors.interval[side])})`)] : []),
  ];
  const { minority, majority } = learner.class_weight;
  const training = learner.tau === 1 && minority === majority ? "Plain training" : "This training";
  const sentence = [
    `${training}${learner.C ? ` at C = ${figure(learner.C)}` : ""} would miss `,
    ...share(errors, "minority", "bad"), " of ", name("minority"), ". ",
  ];
  if (threshold.always) {
    sentence.push("No threshold helps: always predict ", name(threshold.always), ".");
  } else {
    const orTau = strong(`τ\u00a0=\u00a0${figure(tau.value)}`, "advice");
    const outcome = (errors) => percent(errors.minority) + percent(errors.majority);
    const alike = tau.attained && outcome(tau.errors) === outcome(threshold.errors);
    sentence.push(
      "Move the threshold from 0 to ", strong(figure(threshold.value), "advice"),
      ...(threshold.interval ? ["\u00a0", aside(`(${threshold.interval.map(figure).join(" to ")})`)] : []),
      ...(alike ? [", or train with ", orTau] : []),
      ", and it misses ", ...share(threshold.errors, "minority"),
      " while flagging ", ...share(threshold.errors, "majority"), " of ", name("majority"), ".",
      ...(tau.attained && !alike ? [" Training with ", orTau, " instead does at least as well."] : []),
    );
  }

  const cells = (errors) =>
    ["minority", "majority", "balanced"].map((side) => [
      percent(errors[side]),
      ...(errors.interval ? [aside(percents(errors.interval[side]))] : []),
    ]);
  const cut = threshold.always ? `Always ${threshold.always}` : `Cut\u00a0at\u00a0${figure(threshold.value)}`;
  return {
    sentence,
    head: ["Model", "Minority missed", "Majority flagged", "Balanced error"],
    rows: [
      row("Cut at 0", cells(errors)),
      row(cut, cells(threshold.errors), "advice"),
      row(`τ\u00a0=\u00a0${figure(tau.value)}`, cells(tau.errors)),
    ],
    remark:
      (errors.interval ? "Ranges are 90% intervals. " : "") +
      "Use the threshold or τ, never both. The threshold is a score, not a probability: " +
      "scikit-learn's decision_function, negated if the minority's label sorts first.",
  };
}

function ofManyClasses({ labels, errors, recommended }, C) {
  const rows = labels.map((label, i) =>
    row(quoted(label), [
      [percent(errors.per_class[i])],
      [percent(recommended.errors.per_class[i])],
      [figure(recommended.shifts[i])],
    ]),
  );
  return {
    sentence: [
      `Logistic regression at C = ${figure(C)} would have a balanced error of `,
      strong(percent(errors.balanced), "bad"),
      ". Add the table's shifts to its intercepts, and that becomes ",
      strong(percent(recommended.errors.balanced), "advice"), ".",
    ],
    head: ["Class", "As trained", "Shifted", "Shift"],
    rows,
    remark: "Each error is the share of that class's new rows that is missed.",
  };
}

function row(title, cells, className = "") {
  const data = cells.map((cell) => element("td", {}, ...cell));
  return element("tr", { className }, element("th", { scope: "row" }, title), ...data);
}
