// An answer in words: its sentence, its table and its remarks. Every number is the API's, rounded.

import { element } from "./dom.js";
import { count, figure, percent, printersFor, signed } from "./numbers.js";

const MODELS = {
  max_margin: "a max-margin SVM",
  logistic: "logistic regression",
  hinge: "a hinge-loss SVM",
  squared_hinge: "a squared-hinge SVM",
  square: "least squares",
};
const RATES = ["balanced_error", "recall", "false_positive_rate", "flag_rate", "precision"];
const SUBGROUP_MEASURES = { recall: "Recall", false_positive_rate: "False-positive rate", precision: "Precision" };
const DEFAULT_MODEL = "the default model";
// Enough for the smallest C on the slider, where the logits differ in their fourth decimal.
const SHIFT_DIGITS = 7;

const strong = (text, className = "") => element("b", { className }, text);
const advised = (text) => strong(text, "advice");
const quoted = (label) => element("bdi", {}, `“${label}”`);
const code = (text) => element("code", {}, text);
const aside = (text) => element("small", {}, text);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const unbroken = (text) => text.replaceAll(" ", "\u00a0");
const percents = ([low, high]) => `${percent(low).replace("%", "")}–${percent(high)}`;
const cellOf = (share, interval) => [percent(share), ...(interval ? [aside(percents(interval))] : [])];
const listed = (parts) => parts.flatMap((part, i) => [i ? (i < parts.length - 1 ? ", " : " and ") : "", part]);

/** A forecast of /v1/recommend. It leads with the recipe to train with, then the threshold. */
export function ofForecast(answer, labels) {
  const { learner, errors, recommended: { threshold, training } } = answer;
  const { name, missed, outcome, steps, cut, table } = wordsFor(answer, labels);
  const sentence = [`${capital(modelOf(answer))} would miss `, ...missed(errors, "bad"), ". "];
  if (threshold.always) {
    sentence.push("No threshold helps: always predict ", name(threshold.always), ".");
  } else if (steps.length) {
    const isAlike = ["minority", "majority"].every(
      (side) => percent(training.errors[side]) === percent(threshold.errors[side]),
    );
    sentence.push(
      "Train it with ", ...listed(steps.map(advised)), ", and it ", ...outcome(training.errors),
      ". Or leave the training as it is and move the threshold from 0 to ", ...cut,
      ...(isAlike ? [", for the same errors."] : [": it then ", ...outcome(threshold.errors), "."]),
    );
  } else {
    sentence.push("Move the threshold from 0 to ", ...cut, ", and it ", ...outcome(threshold.errors), ".");
  }
  const remarks = [
    aboutTheRecipe(training),
    learner.estimator
      ? [
          "For the threshold, train scikit-learn's ", code(learner.estimator), " with the label 1 for ",
          name("minority"), " and 0 for the rest. Predict 1 where decision_function exceeds the threshold.",
        ]
      : ["scikit-learn cannot train this learner. Predict ", name("minority"), " where its score exceeds the threshold."],
  ];
  return { sentence, ...table(), remarks: [...intervalsOf(errors), ...remarks] };
}

/** The advice on a file. It leads with what to use: the default model, a linear one, or the file's own scores. */
export function ofAdvice(answer) {
  return { ...ofWhatToUse(answer), subgroups: answer.subgroups && subgroupTable(answer) };
}

function subgroupTable({ subgroups, counts }) {
  const measures = counts ? { balanced_error: "Balanced error" } : SUBGROUP_MEASURES;
  const cell = ({ value, low, high }) => (value === null ? ["no rows"] : cellOf(value, low !== null && [low, high]));
  return {
    head: ["Subgroup", "Rows", ...Object.values(measures)].map((title) => [title]),
    rows: Object.entries(subgroups).map(([name, own]) => ({
      title: [quoted(name)],
      cells: [[count(own.rows)], ...Object.keys(measures).map((measure) => cell(own[measure]))],
    })),
  };
}

function ofWhatToUse(answer) {
  if (answer.counts) return ofManyClassAdvice(answer);
  if (!answer.model) return ofScores(answer);
  return answer.model.name === DEFAULT_MODEL ? ofDefaultModel(answer) : ofLinearModel(answer);
}

/** Which rows the advice's model, or the file's scores, can decide at the objective's accuracy. */
export function ofAbstention({ abstention, recommended }, advice, objective) {
  const { accepted, accuracy, classes } = abstention;
  const { model, counts, dataset } = advice;
  const isDefault = model?.name === DEFAULT_MODEL;
  const subject = isDefault ? DEFAULT_MODEL : model ? fittedOf(advice) : "the file's model";
  const estimate = ({ value, low, high }) => shareOf({ value, interval: { value: [low, high] } }, "value");
  const cell = (found) => (found ? cellOf(found.value, [found.low, found.high]) : ["no rows"]);
  const sentence = accuracy
    ? [`${capital(subject)} can decide `, ...estimate(accepted), " of the rows, and gets ", ...estimate(accuracy), " of those right."]
    : [`${capital(subject)} cannot be shown to reach an accuracy of ${percent(objective.at_least)} on any rows.`];
  const remarks = [["Ranges are 90% intervals."]];
  if (accuracy && !isDefault) {
    sentence.push(" ", ...(counts ? leadToAccept(abstention, advice) : bandToPassOn(abstention, recommended, advice)));
    if (model) remarks.push(...constructorOf(advice));
    if (model && !counts) remarks.push(aboutTheSign(advice));
  }
  if (accuracy && isDefault) {
    // Only numbers, since anyone can write a link.
    const terms = ["at_least", "confidence"].filter((name) => objective[name]).map((name) => `, "${name}": ${Number(objective[name])}`);
    const call = `RebalancedClassifier(objective={"kind": "accuracy"${terms.join("")}})`;
    remarks.push(["In Python, fit ", code(call), ". Its ", code("accepts(X)"), " marks the rows to decide."]);
  }
  const shifts = counts && accuracy && !isDefault ? recommended.shifts : null;
  const rows = classes.map(({ label, accepted, recall }) => ({
    title: [quoted(counts ? label : dataset.labels[label])],
    cells: [cell(accepted), cell(recall), ...(shifts ? [[figure(shifts[advice.labels.indexOf(label)], SHIFT_DIGITS)]] : [])],
  }));
  const head = ["Class", "Decided", "Right, of those", ...(shifts ? ["Shift"] : [])].map((title) => [title]);
  return { sentence, head, rows, remarks };
}

function leadToAccept({ margin }, advice) {
  const target = advice.model ? "its intercepts" : areProbabilities(advice) ? "the scores' logarithms" : "the scores";
  const rest = margin ? ["pass on a row whose best class leads by less than ", advised(figure(margin, SHIFT_DIGITS))] : ["decide every row"];
  return [`Add the table's shifts to ${target}, and `, ...rest, "."];
}

function bandToPassOn({ between }, { threshold }, { dataset, model, scores }) {
  const [low, high] = between;
  const [above, below] = threshold.above === "minority" ? ["minority", "majority"] : ["majority", "minority"];
  const rule = (side, words, end) =>
    end === null ? [] : ["Predict ", quoted(dataset.labels[side]), words, advised(printersFor(scores).score(end)), ". "];
  const score = ` where the ${model?.negated ? "negated " : ""}score`;
  const rules = [...rule(above, `${score} exceeds `, high), ...rule(below, `${score} is at most `, low)];
  return [...rules, low === high ? "" : "Pass the other rows to a person."];
}

function ofDefaultModel(answer) {
  const { dataset, linear, recommended: { threshold } } = answer;
  const { name, outcome, head, row } = wordsFor(answer, dataset.labels);
  const sentence = threshold.always
    ? [`No threshold helps ${DEFAULT_MODEL}: always predict `, name(threshold.always), "."]
    : ["Use ", advised(DEFAULT_MODEL), ". It ", ...outcome(threshold.errors), "."];
  const rows = [row([capital(DEFAULT_MODEL)], threshold.errors, true)];
  if (linear) {
    sentence.push(" A linear model alone ", ...outcome({ ...linear.errors, interval: null }), ".");
    rows.push(row(["A linear model alone"], linear.errors));
  }
  return { sentence, head, rows, remarks: [...intervalsOf(threshold.errors), aboutDefault(answer, "threshold")] };
}

function aboutDefault({ members }, correction) {
  const shares = members
    ?.filter(({ weight }) => weight >= 0.005)
    .map(({ name, weight }) => `${name} ${Math.round(100 * weight)}%`);
  return [
    shares ? `The default model averages these members: ${shares.join(", ")}. ` : "",
    `Its ${correction} and its recalibration are inside it, so use its predictions as they come.`,
  ];
}

function ofScores(answer) {
  const { dataset, errors, recommended: { threshold } } = answer;
  const { name, missed, outcome, cut, table } = wordsFor(answer, dataset.labels);
  const sentence = threshold.always
    ? ["No threshold helps these scores: always predict ", name(threshold.always), "."]
    : ["Predict ", name(threshold.above), " where the score exceeds ", ...cut, ". That ", ...outcome(threshold.errors), "."];
  const remarks = intervalsOf(threshold.errors);
  const isProbability = areProbabilities(answer);
  if (isProbability) sentence.push(" A cut at 0.5 would miss ", ...missed(errors, "bad"), ".");
  if (dataset.d === 2) remarks.push([`The score is the second column${isProbability ? "" : " less the first"}.`]);
  return { sentence, ...table(null, isProbability ? 0.5 : 0), remarks };
}

const areProbabilities = ({ probabilities, question }) =>
  probabilities ?? (question?.dataset ?? question?.profile)?.probabilities;

/** A link holds no constructor. */
function constructorOf({ model, preparation }) {
  if (!model.estimator) return [];
  const own = preparation.as_they_are || model.estimator.startsWith("make_pipeline");
  return [["In scikit-learn it is ", element("code", {}, model.estimator), own ? "." : ", on the prepared columns."]];
}

const aboutTheSign = ({ model, dataset }) =>
  model.negated
    ? ["The score is −decision_function, negated because ", quoted(dataset.labels.minority), " sorts first."]
    : ["The score is decision_function as it comes: do not negate it."];

function ofLinearModel(answer) {
  const { dataset, model, errors, recommended: { threshold } } = answer;
  // With a C of the user's own, the advice's `plain` is this very model.
  const isOwn = answer.plain?.learner.C === answer.learner.C && answer.plain?.errors.balanced === errors.balanced;
  const plain = isOwn ? null : answer.plain;
  // The recipe's errors are the theory's, and beside a real fit's they would show a false gain.
  const { name, missed, outcome, cut, table } = wordsFor({ ...answer, recommended: { threshold } }, dataset.labels);
  const sentence = threshold.always
    ? [`No threshold helps ${fittedOf(answer)}: always predict `, name(threshold.always), "."]
    : [
        "Train ", strong(fittedOf(answer)), ", and predict ", name("minority"),
        ` where its ${model.negated ? "negated " : ""}score exceeds `, ...cut,
        ". It ", ...outcome(threshold.errors), ".",
      ];
  const unadvised = plain ? plainOf(plain) : "Cut at 0, it";
  sentence.push(` ${unadvised} would miss `, ...missed(plain?.errors ?? errors, "bad"), ".");
  const remarks = [...constructorOf(answer), aboutTheSign(answer)];
  if (answer.training_change && answer.theory_agrees !== false) remarks.push(recipeInTheory(answer));
  return { sentence, ...table(plain), remarks: [...intervalsOf(threshold.errors), ...remarks] };
}

function recipeInTheory({ learner, scores, objective, recommended: { training }, training_change: change }) {
  const settings = ({ tau, class_weight }) => JSON.stringify([tau, class_weight]);
  if (settings(training) === settings(learner)) return ["In theory, training with τ would gain nothing here."];
  const points = (share) => `${share > 0 ? "+" : ""}${signed((100 * share).toFixed(1))} points`;
  const isShownByErrors = RATES.includes(objective.kind) || change.objective === null;
  return [
    "Or train with ", ...listed(stepsOf(training, scores, learner)), ", and cut at 0. In theory that changes the ",
    `minority's error by ${points(change.minority)} and the majority's by ${points(change.majority)}`,
    isShownByErrors ? ". " : `, and the ${objective.measure} by ${figure(change.objective, 2)}. `,
    // A stored link may hold a recipe that names no loss.
    ...aboutTheRecipe({ loss: learner.kind, C: learner.C, ...training }),
  ];
}

/** A recipe survives a change of 1% in any number, so four digits are ample. */
function aboutTheRecipe({ loss, C, tau, class_weight, offsets }) {
  const short = (value) => Number(value.toPrecision(4));
  const pair = ({ minority, majority }) => `{"minority": ${short(minority)}, "majority": ${short(majority)}}`;
  // Anyone can write a link, so no text of one goes into code.
  const known = Object.keys(MODELS).find((kind) => kind === loss);
  const call =
    `RebalancedLoss(loss="${known}", C=${C ? short(C) : "None"}, tau=${short(tau)}, ` +
    `class_weight=${pair(class_weight)}, offsets=${pair(offsets)})`;
  return [
    "Use the recipe or the threshold, never both. The recipe's pairs give the minority's value first. ",
    "In PyTorch, it is tauwise.torch's ", code(call),
    ...(C ? [", plus that loss's ", code("penalty(head.weight, rows)")] : [", with no penalty"]),
    ", trained to convergence.",
  ];
}

/** An answer of /v1/multiclass for `model`, in words, with each class's rows. */
export function ofManyClasses(answer, model, target = "its intercepts") {
  const { errors, recommended } = answer;
  const gains = percent(errors.balanced) !== percent(recommended.errors.balanced);
  const opening = [`${capital(model)} would have a balanced error of `, ...shareOf(errors, "balanced", gains ? "bad" : "advice")];
  const remedy = gains
    ? [`. Add the table's shifts to ${target}, and that becomes `, ...shareOf(recommended.errors, "balanced", "advice"), "."]
    : [". Shifting its scores would gain nothing."];
  const isShifted = recommended.shifts.some(Boolean);
  const ways = { ...(answer.plain && { "Plain training": answer.plain.errors }), "As trained": errors };
  const table = classTable(answer, isShifted ? { ...ways, Shifted: recommended.errors } : ways, isShifted);
  return { sentence: [...opening, ...remedy], ...table };
}

function ofManyClassAdvice(answer) {
  const { model, linear, plain, errors, recommended } = answer;
  if (!model) return ofManyClasses(answer, "these scores", areProbabilities(answer) ? "their logarithms" : "them");
  if (model.name !== DEFAULT_MODEL) {
    const { sentence, remarks, ...table } = ofManyClasses(answer, "it");
    const unadvised = plain ? [` ${plainOf(plain)} would have `, ...shareOf(plain.errors, "balanced", "bad"), "."] : [];
    return {
      sentence: ["Train ", strong(fittedOf(answer)), ". ", ...sentence, ...unadvised],
      ...table,
      remarks: [...remarks, ...constructorOf(answer)],
    };
  }
  const { remarks, ...table } = classTable(answer, {
    "Without its shifts": errors,
    ...(linear && { "A linear model alone": linear.errors }),
    "The default model": recommended.errors,
  });
  const sentence = ["Use ", advised(DEFAULT_MODEL), ". Its balanced error is ", ...shareOf(recommended.errors, "balanced"), "."];
  if (linear) sentence.push(" A linear model alone would have ", ...shareOf(linear.errors, "balanced"), ".");
  return { sentence, ...table, remarks: [...remarks, aboutDefault(answer, "shifts for the rare classes")] };
}

/** A row for each class, and a column for the errors of each of the `ways`. */
function classTable({ labels, counts, errors, recommended }, ways, withShifts = false) {
  const rows = labels.map((label, i) => ({
    title: [quoted(label)],
    cells: [
      [count(counts[i])],
      ...Object.values(ways).map((way) => cellOf(way.per_class[i], way.interval?.per_class[i])),
      ...(withShifts ? [[figure(recommended.shifts[i], SHIFT_DIGITS)]] : []),
    ],
  }));
  return {
    head: ["Class", "Rows", ...Object.keys(ways), ...(withShifts ? ["Shift"] : [])].map((title) => [title]),
    rows,
    remarks: [...intervalsOf(errors), ["Each error is the share of that class's new rows that is missed."]],
  };
}

/** The model that an advice has fitted. */
function fittedOf({ model, learner, preparation }) {
  const weights = learner.class_weight;
  const isWeighted = weights === "balanced" || weights?.minority !== weights?.majority;
  const columns = preparation.standardized ? " on standardised columns" : "";
  return `${model.name}${penaltyOf(learner)}${isWeighted ? " with class weights" : ""}${columns}`;
}

function modelOf({ learner, scores }) {
  const steps = listed(stepsOf(learner, scores)).join("");
  return `${MODELS[learner.kind]}${penaltyOf(learner)}${steps && ` with ${steps}`}`;
}

function penaltyOf({ kind, C }) {
  if (kind === "max_margin") return "";
  return C ? ` at ${unbroken(`C = ${figure(C, 6)}`)}` : " without a penalty";
}

const plainOf = ({ learner }) => `Plain training${learner.C ? ` at ${unbroken(`C = ${figure(learner.C)}`)}` : ""}`;
const intervalsOf = (errors) => (errors.interval ? [["Ranges are 90% intervals."]] : []);

/** What sets a learner apart from plain training, or a recipe from that and the learner it replaces. */
function stepsOf(training, scores, replaced = training) {
  const { ratio } = printersFor(scores);
  const pair = ({ minority, majority }, print) => unbroken(`${print(minority)} : ${print(majority)}`);
  const departs = (name, plain) =>
    [training[name], replaced[name]].some(({ minority, majority }) => minority !== plain || majority !== plain);
  return [
    (training.tau !== 1 || replaced.tau !== 1) && unbroken(`τ = ${ratio(training.tau)}`),
    departs("class_weight", 1) && `class weights ${pair(training.class_weight, ratio)}`,
    departs("offsets", 0) && `offsets ${pair(training.offsets, ratio)}`,
  ].filter(Boolean);
}

function shareOf(errors, side, className) {
  const interval = errors.interval?.[side];
  return [strong(percent(errors[side]), className), ...(interval ? ["\u00a0", aside(`(${percents(interval)})`)] : [])];
}

/** The phrases that both kinds of answer for two classes are made of. */
function wordsFor({ learner, objective, scores, errors, recommended: { threshold, training, tau } }, labels) {
  const { score, ratio } = printersFor(scores);
  const { kind, measure, positive } = objective;
  const negative = positive === "minority" ? "majority" : "minority";
  const name = (side) => (labels ? quoted(labels[side]) : `the ${side}`);
  const valueOf = (value) => (value === null ? "undefined" : RATES.includes(kind) ? percent(value) : figure(value));

  // To flag a row is to give it the class above the threshold. For that class itself, an error is a miss.
  const flags = positive === (threshold.above ?? "minority");
  const missed = (errors, className) => [...shareOf(errors, positive, className), " of ", name(positive)];
  const outcome = (errors) => [
    "misses ", ...missed(errors), flags ? " while flagging " : " and ", ...shareOf(errors, negative), " of ", name(negative),
    ...(kind === "balanced_error" ? [] : [` (${measure} `, strong(valueOf(errors.objective)), ")"]),
  ];
  const printed = threshold.always ? "" : signed(threshold.printed ?? score(threshold.value));
  const bounds = threshold.printed_interval?.map(signed) ?? threshold.interval?.map(score);
  const cut = [advised(printed), ...(bounds ? ["\u00a0", aside(`(${bounds.join(" to ")})`)] : [])];

  function row(title, errors, advised = false) {
    const cell = (side) => cellOf(errors[side], errors.interval?.[side]);
    const value = kind === "balanced_error" ? cell("balanced") : [valueOf(errors.objective)];
    return { title, cells: [cell(positive), cell(negative), value], advised };
  }

  const head = [
    ["Model"], [`${capital(positive)} missed`], [`${capital(negative)} ${flags ? "flagged" : "missed"}`], [capital(measure)],
  ];

  // A τ that does as well only on a knife edge is not attained either, and must not look good.
  const fallsShort = (tau) => !tau.attained && percent(tau.errors.balanced) !== percent(threshold.errors.balanced);

  function table(plain, usualCut = 0) {
    const atCut = threshold.always ? ["Always ", name(threshold.always)] : [unbroken(`Cut at ${printed}`)];
    return {
      head,
      rows: [
        plain && row([plainOf(plain)], plain.errors),
        row([`Cut at ${usualCut}`], errors),
        training && row(["The recipe"], training.errors, true),
        row(atCut, threshold.errors, !training),
        tau && fallsShort(tau) && row([`${unbroken(`τ = ${ratio(tau.value)}`)} alone`], tau.errors),
      ].filter(Boolean),
    };
  }

  return { name, missed, outcome, cut, head, row, table, steps: training ? stepsOf(training, scores, learner) : [] };
}
