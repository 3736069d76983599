// From the controls' values to the API's requests, each under the name of the view that shows it.

const NOT_LINEAR = ["default", "scores"];
const WITHOUT_PENALTY = ["auto", "max_margin", ...NOT_LINEAR];
const SWEEP_POINTS = 61;
const SWEPT = { tau: [0.01, 1000], pi: [0.005, 0.5], n: [100, 1e6], C: [1e-5, 1000] };

const isMulticlass = (profile) => profile?.kind === "multiclass_profile";

/** The names that the page's `data-when` and `data-off` attributes use. */
export function conditionsOf(values, profile, isShared) {
  const onFile = values.source === "file";
  if (!onFile && isMulticlass(profile)) return ["forecast", "profile", "multiclass"];
  const learner = onFile ? values.file_learner : values.learner;
  const holding = {
    file: onFile,
    shared: onFile && isShared,
    fitted: onFile && learner !== "scores",
    // They are judged at the advice's threshold, which abstention does not use.
    subgroups: onFile && learner !== "scores" && values.objective !== "accuracy",
    linear: onFile && !NOT_LINEAR.includes(learner),
    forecast: !onFile,
    statistics: !onFile && !profile,
    profile: !onFile && profile,
    penalised: !WITHOUT_PENALTY.includes(learner),
    no_penalty: onFile ? values.file_no_penalty : values.no_penalty,
  };
  return ["binary", learner, values.objective, ...Object.keys(holding).filter((name) => holding[name])];
}

/** For the statistics in the form, or for a profile in their place. */
export function forecastRequests(values, profile) {
  if (isMulticlass(profile)) {
    const body = { C: values.C, class_weight: values.weights === "balanced" ? "balanced" : undefined, profile };
    return { answer: { route: "multiclass", body }, scores: { route: "multiclass", body } };
  }
  const body = studyOf(values, profile);
  return {
    answer: { route: "recommend", body },
    scores: { route: "recommend", body },
    training: { route: "logits", body },
    reliability: { route: "calibration", body },
    sweep: sweepOf(body, values.against),
  };
}

/** The charts of an advice. They need its summaries, which a link may have had no room for. */
export function adviceRequests(advice, values) {
  const { question, profile, learner, counts, theory_agrees } = advice;
  if (!question) return {};
  if (values.objective === "accuracy") {
    // /v1/advice has no such option, so the rule is asked of the held-out scores that it gave.
    const objective = { ...question.objective, kind: "accuracy", ...particularsOf(values) };
    return { answer: { route: counts ? "multiclass" : "recommend", body: { ...question, objective }, advice } };
  }
  if (counts) return { scores: { route: "multiclass", body: question } };
  return {
    scores: { route: "recommend", body: question },
    reliability: { route: "calibration", body: question },
    sweep: profile && theory_agrees !== false && sweepOf({ ...question, dataset: profile, learner }, values.against),
  };
}

/** The options of /v1/advice that do not concern reading. What is left blank, the server chooses. */
export function adviceOptions(values) {
  const { file_learner: learner, objective } = values;
  const penalty = { C: values.file_no_penalty ? "inf" : values.file_C, class_weight: values.file_weights };
  const aim = { cost: { cost_ratio: values.cost }, balanced_error: {}, accuracy: {} }[objective];
  const { at_least, at_most, beta, confidence } = particularsOf(values);
  return {
    learner: NOT_LINEAR.includes(learner) ? undefined : learner,
    ...(WITHOUT_PENALTY.includes(learner) ? {} : penalty),
    ...(aim ?? { [objective]: at_least ?? at_most ?? beta ?? true }),
    confidence: aim ? undefined : confidence,
    prevalence: values.prevalence,
    positive: values.file_positive,
  };
}

export function tuningRequest(values, profile) {
  const learner = { kind: values.learner, tau: tauOf(values) };
  return { route: "tune", body: { ...studyOf(values, profile), learner } };
}

/** The controls' texts for the learner that /v1/tune chose. */
export function tunedTexts({ learner, search }) {
  const { minority, majority } = learner.class_weight;
  const named = { unweighted: "none", balanced: "balanced" }[search.curves[search.chosen_curve].name];
  const weights = named ?? [minority, majority].map((w) => Number(w.toPrecision(4))).join(":");
  return { C: String(learner.C), no_penalty: "", weights };
}

function studyOf(values, profile) {
  const { n, d, pi, signal, prevalence } = values;
  const objective = { kind: values.objective, ...particularsOf(values), prevalence };
  if (values.positive) objective.positive = values.positive;
  // A profile is long, so it goes last in the lines that people read.
  if (profile) return { learner: learnerOf(values), objective, dataset: profile };
  // Statistics give the population exactly, so a bound needs no margin.
  delete objective.confidence;
  return { dataset: { n, d, pi, signal }, learner: learnerOf(values), objective };
}

const tauOf = ({ tau }) => (tau === 1 ? undefined : tau);

function learnerOf(values) {
  const { learner: kind, C, no_penalty, weights } = values;
  const learner = { kind, tau: tauOf(values) };
  if (WITHOUT_PENALTY.includes(kind)) return learner;
  const [minority, majority] = weights.split(":").map(Number);
  const named = weights === "balanced" ? weights : undefined;
  return { ...learner, C: no_penalty ? null : C, class_weight: majority ? { minority, majority } : named };
}

function particularsOf({ objective, recall, alarms, budget, precision, accuracy, cost, beta, confidence }) {
  const particulars = {
    recall: { at_least: recall, confidence },
    false_positive_rate: { at_most: alarms, confidence },
    flag_rate: { at_most: budget, confidence },
    precision: { at_least: precision, confidence },
    accuracy: { at_least: accuracy, confidence },
    cost: { false_negative: cost, false_positive: 1 },
    fbeta: { beta },
  };
  return particulars[objective] ?? {};
}

/** Over the usual range of the input, widened to take in its present value. */
function sweepOf(study, input) {
  const ends = [...SWEPT[input], study.learner[input], study.dataset[input]].filter((end) => end > 0);
  const axis = { input, start: Math.min(...ends), stop: Math.max(...ends), points: SWEEP_POINTS, scale: "log" };
  return { route: "sweep", body: { ...study, vary: [axis], include: [] } };
}
