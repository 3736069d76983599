// From the controls' values to the API's requests.

const WITHOUT_PENALTY = ["auto", "max_margin"];
const SWEEP_POINTS = 61;
const SWEPT = { tau: [0.01, 1000], pi: [0.005, 0.5], n: [100, 1e6], C: [1e-5, 1000] };

const isMulticlass = (values, profile) =>
  values.source === "file" && profile?.kind === "multiclass_profile";

/** The names that the page's `data-when` attributes use. */
export function conditionsOf(values, profile) {
  if (isMulticlass(values, profile)) return ["file", "multiclass"];
  const conditions = [values.source, "binary", values.learner, values.objective];
  if (!WITHOUT_PENALTY.includes(values.learner)) conditions.push("penalised");
  if (values.no_penalty) conditions.push("no_penalty");
  return conditions;
}

/** The request behind the answer, and behind each chart by its id. None while a file is awaited. */
export function requestsFor(values, profile) {
  if (values.source === "file" && !profile) return {};
  if (isMulticlass(values, profile)) {
    const weights = values.weights === "balanced" ? "balanced" : undefined;
    const body = { C: number(values.C), class_weight: weights, profile };
    return { answer: { route: "multiclass", body }, scores: { route: "multiclass", body } };
  }
  const body = studyOf(values, profile);
  return {
    answer: { route: "recommend", body },
    scores: { route: "recommend", body },
    training: { route: "logits", body },
    reliability: { route: "calibration", body },
    sweep: { route: "sweep", body: { ...body, vary: [axisOf(values)], include: [] } },
  };
}

export function tuningFor(values, profile) {
  const body = studyOf(values, profile);
  return { ...body, learner: { kind: values.learner, tau: body.learner.tau } };
}

/** The controls' values for the learner that /v1/tune chose. */
export function valuesFrom({ learner, search }) {
  const { minority, majority } = learner.class_weight;
  const named = { unweighted: "none", balanced: "balanced" }[search.curves[search.chosen_curve].name];
  const weights = named ?? [minority, majority].map((w) => Number(w.toPrecision(4))).join(":");
  return { learner: learner.kind, C: String(learner.C), no_penalty: "", weights };
}

function studyOf(values, profile) {
  const statistics = ["n", "d", "pi", "signal"].map((name) => [name, number(values[name])]);
  const choices = { learner: learnerOf(values), objective: objectiveOf(values) };
  // A profile is long, so it goes last in the lines that people read.
  if (values.source === "file") return { ...choices, dataset: profile };
  return { dataset: Object.fromEntries(statistics), ...choices };
}

function learnerOf({ learner: kind, tau, C, no_penalty, weights }) {
  const learner = { kind, tau: tau === "1" ? undefined : number(tau) };
  if (WITHOUT_PENALTY.includes(kind)) return learner;
  const [minority, majority] = weights.split(":").map(number);
  const class_weight = weights === "balanced" ? weights : majority && { minority, majority };
  return { ...learner, C: no_penalty ? null : number(C), class_weight };
}

function objectiveOf(values) {
  const particular = {
    recall: { at_least: number(values.recall) },
    false_positive_rate: { at_most: number(values.alarms) },
    cost: { false_negative: number(values.cost), false_positive: 1 },
  }[values.objective];
  return { kind: values.objective, ...particular, prevalence: number(values.prevalence) };
}

/** The usual range of the input, widened to take in its present value. */
function axisOf(values) {
  const input = values.against;
  const ends = [...SWEPT[input], Number(values[input])].filter((end) => end > 0);
  const [start, stop] = [Math.min(...ends), Math.max(...ends)];
  return { input, start, stop, points: SWEEP_POINTS, scale: "log" };
}

/** A blank is left out, and what is not a number is sent as it is: the API judges both. */
function number(text) {
  if (text === "") return undefined;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}
