"""The table of questions. An entry is a route of the server, with its cache, limits, metrics and
reference, and a question that `InProcess` answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tauwise._typing import Json
from tauwise.charts import curves, planes, scores, sweep
from tauwise.scored import compare, monitor, threshold
from tauwise.summary.summarize import summarize_scores
from tauwise_solver.ask import QUESTIONS, BatchAnswer, Question
from tauwise_solver.requests.base import Request
from tauwise_solver.requests.study import BatchRequest, SimulationRequest
from tauwise_solver.simulation.answer import Simulation


class InParts(NamedTuple):
    """A question that the solver's `work_of` cuts into parts. Its answer is never cached."""

    request: type[Request]
    answer: type


@dataclass(frozen=True)
class Route:
    """`POST /v1/NAME`."""

    question: Question | InParts
    """A `Question` may name any function, the library's too. Its return type is the answer's."""
    doc: str
    """For the reference: a title, a blank line and a description."""
    examples: Json
    """Bodies, by title. The tests send each, and expect an answer."""
    tag: str = "Questions"
    chart: Callable[[Any, Any], Json] | None = None
    """From the question and its answer to a Vega-Lite specification."""
    csv: Callable[[Any], bytes] | None = None
    job: Literal["never", "optional", "always"] = "never"
    """Only what the solver's `work_of` knows can be a job."""
    slow_to_parse: bool = False
    """Whether a small body can make a large question, as a sweep's does of its grid."""

    def is_job(self, preferred: bool) -> bool:
        return self.job == "always" or (self.job == "optional" and preferred)


_SPIKED = {
    "kind": "spectrum",
    "components": [
        {"variance": 25.0, "dimensions": 10, "signal": 3.0},
        {"variance": 1.0, "dimensions": 490, "signal": 1.2},
    ],
}
_LABELLED = {
    "scores": [-2.1, -1.7, -1.2, -0.9, -0.8, -0.4, -0.1, 0.6, -0.5, 0.3, 0.9, 1.8],
    "labels": [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1],
}

ROUTES = {
    "recommend": Route(
        QUESTIONS["recommend"],
        """Forecast class errors, and recommend a threshold and τ

        Forecasts what training will give: the model's parameters, its scores on new data and its
        class errors. Then recommends repairs, each with its own errors: a threshold, a recipe to
        train with (τ, class weights and offsets), and the best τ alone. Apply only one of them.

        For the summary of a fitted model or of scores, send no `learner`. The threshold is then in
        that model's own units, and what only the theory can give is null.

        Where no unique fit exists the answer is 422, with the code `not_separable`, `separable`,
        `underdetermined`, `degenerate_fit` or `intercept_undetermined`, and says what to send.
        """,
        {
            "Only the dataset": {"dataset": {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}},
            "Logistic regression that must find 90% of the minority": {
                "dataset": {"n": 5000, "d": 768, "n_minority": 150, "auc": 0.97},
                "learner": {"kind": "logistic", "C": 1.0},
                "objective": {"kind": "recall", "at_least": 0.9},
            },
            "A weighted SVM on a spiked covariance": {
                "dataset": _SPIKED | {"n": 2000, "pi": 0.1},
                "learner": {"kind": "hinge", "C": 0.01, "class_weight": "balanced"},
            },
        },
        tag="Recommendations",
        chart=scores.scores_on_new_data,
    ),
    "recommend/batch": Route(
        InParts(BatchRequest, BatchAnswer),
        """Up to 10,000 recommendations at once

        Each result is the answer of `POST /v1/recommend`, or `{problem}` where that request
        is invalid or has no answer. Batches are not cached.
        """,
        {
            "Two sample sizes": {
                "requests": [
                    {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 2.0}},
                    {"dataset": {"n": 4000, "d": 500, "pi": 0.1, "signal": 2.0}},
                ]
            }
        },
        tag="Recommendations",
        job="optional",
    ),
    "threshold": Route(
        Question(threshold.ThresholdRequest, threshold.threshold),
        """Recommend a threshold from any classifier's validation scores

        Takes the scores and labels of up to 2,000,000 rows that the model was not trained on.
        For two classes the answer is that of `/v1/recommend`, and for more that of
        `/v1/multiclass`. It also has the `summary` of the scores, which `/v1/monitor` needs.
        """,
        {
            "Two classes": _LABELLED,
            "Three classes, with a logit for each": {
                "scores": [[3, 1, 0], [2, 1, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0], [1, 0, 2]],
                "labels": ["cat", "cat", "cat", "dog", "dog", "fox"],
            },
        },
        tag="Scores",
        chart=threshold.chart,
    ),
    "monitor": Route(
        Question(monitor.MonitorRequest, monitor.monitor),
        """Estimate a live model's prevalence and precision, with no labels

        From the summary of a model's labelled scores and up to 2,000,000 unlabelled ones: the
        prevalence, the flag rate and the precision, and the threshold that now meets the objective.
        For many classes, each one's share and the shifts. The warning `scores_drifted` says that
        no change in prevalence explains the scores.
        """,
        {
            "Ten new scores": {
                "dataset": summarize_scores(_LABELLED["scores"], _LABELLED["labels"]),
                "threshold": 0.0,
                "scores": [-2.4, -1.9, -1.5, -1.1, -1.0, -0.7, -0.6, -0.2, 0.2, 1.1],
            }
        },
        tag="Scores",
    ),
    "compare": Route(
        Question(compare.CompareRequest, compare.compare, compare.cost_class),
        """Tell whether one model is really better than others

        From up to 100 models' held-out scores of the same rows: the `best`, and each candidate's
        paired difference from it. The rest is the answer of `/v1/threshold` for the best, with its
        forecast corrected for its having been picked.
        """,
        {
            "Two models": {
                "scores": {"new": _LABELLED["scores"], "old": [3, 1, 2, 7, 5, 4, 8, 6, 2, 9, 4, 7]},
                "labels": _LABELLED["labels"],
            }
        },
        tag="Scores",
    ),
    "tune": Route(
        QUESTIONS["tune"],
        """Choose C and the class weight

        Forecasts every pair on a grid of C and class weights, each at its own recommended
        threshold, and gives the answer of `/v1/recommend` for the best. Ties go to no weights
        and an ordinary C. Pairs that a real optimiser would fit badly are passed over.
        """,
        {
            "Logistic regression on a spiked covariance": {
                "dataset": _SPIKED | {"n": 1000, "n_minority": 50}
            },
            "An SVM for the best F1": {
                "dataset": {"n": 2000, "d": 768, "pi": 0.05, "signal": 2.0},
                "learner": {"kind": "hinge"},
                "objective": {"kind": "f1"},
            },
        },
        tag="Recommendations",
        chart=curves.search_for_C,
    ),
    "calibration": Route(
        QUESTIONS["calibration"],
        """Forecast miscalibration, and calibrate the score

        Gives the Brier score, calibration error, confidence error and reliability diagram of
        sigmoid(score): as trained, after rebalancing, and after `recalibration`, the slope and
        offset that make the score a probability at the objective's `prevalence`.
        """,
        {
            "A max-margin classifier": {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.0}},
            "Trained on even classes, deployed at 20%": {
                "dataset": {"n": 1000, "d": 300, "pi": 0.5, "signal": 1.2},
                "learner": {"kind": "logistic", "C": 1.0},
                "objective": {"prevalence": 0.2},
            },
        },
        chart=curves.reliability_diagram,
    ),
    "logits": Route(
        QUESTIONS["logits"],
        """Forecast the distributions of training and test scores

        On new data each class's scores are Gaussian. Training pushes its own rows toward their
        margin, which is what overfitting looks like. This gives both distributions, the map
        between them, the share of support vectors and the training errors.

        Send a fitted model's training scores as `observed` to see whether the theory
        describes it.
        """,
        {
            "Figure 1 of Lyu, Zhou and Zhong": {
                "dataset": {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}
            },
            "With a sample of a model's training scores": {
                "dataset": {"n": 1000, "d": 200, "pi": 0.2, "signal": 1.0},
                "learner": {"kind": "logistic", "C": 0.1},
                "observed": {"minority": [-0.6, 0.7, 1.4, 2.9], "majority": [-7.1, -4.3, -1.8]},
            },
        },
        chart=scores.training_and_test_scores,
    ),
    "sweep": Route(
        QUESTIONS["sweep"],
        """Forecast along one or two inputs

        Gives the forecasts of `/v1/recommend` as columns, for up to 100,000 points, with the
        boundary at which the rows stop being separable. A point with no fit is marked in
        `status` and does not spoil the rest. Ask with `Accept: text/csv` for a row per point.
        """,
        {
            "Errors against the minority's share": {
                "dataset": {"delta": 0.5, "pi": 0.1, "signal": 1.5},
                "vary": [{"input": "pi", "start": 0.01, "stop": 0.5, "points": 50}],
            },
            "Logistic regression over n and C": {
                "dataset": {"n": 2000, "d": 500, "pi": 0.1, "signal": 1.2},
                "learner": {"kind": "logistic", "C": 1.0},
                "vary": [
                    {"input": "n", "start": 200, "stop": 20000, "points": 20, "scale": "log"},
                    {"input": "C", "values": [0.001, 0.01, 0.1, 1.0], "scale": "log"},
                ],
            },
        },
        chart=sweep.errors_against_inputs,
        csv=sweep.as_csv,
        job="optional",
        slow_to_parse=True,
    ),
    "plan": Route(
        QUESTIONS["plan"],
        """Find how many rows a target error takes

        Gives the least training set whose error at the recommended threshold reaches
        `target`, or says that none does and gives the floor. Also the learning curve, and
        what 100 more rows of either class would buy. The learner, C included, stays as sent.
        """,
        {
            "A balanced error of 10%": {
                "dataset": {"n": 1000, "d": 768, "n_minority": 50, "signal": 1.5},
                "learner": {"kind": "logistic", "C": 0.001},
                "target": {"balanced_error": 0.1},
            },
            "90% recall at 5% false positives, by labelling minority rows": {
                "dataset": {"n": 5000, "d": 768, "n_minority": 30, "signal": 2.0},
                "learner": {"kind": "logistic", "C": 0.01},
                "target": {"minority": 0.1, "majority": 0.05},
                "grow": "minority",
            },
        },
        chart=curves.learning_curve,
    ),
    "multiclass": Route(
        QUESTIONS["multiclass"],
        """Forecast the errors of K classes, and recommend intercept shifts

        For the summary of a fitted model or of scores, of up to 10,000 classes: the intercept
        shifts that best meet the objective, calibrated probabilities, the errors to expect with
        90% intervals, and the pairs most confused.

        For a profile, or Gaussian classes, the same forecast of a logistic regression that is yet
        to be fitted, with the joint logits of a pair of classes. Where its equations cannot be
        solved the answer is 422, with the code `not_converged`.
        """,
        {
            "Three classes with orthogonal means": {
                "counts": [500, 150, 40],
                "d": 300,
                "gram": [[6, 0, 0], [0, 6, 0], [0, 0, 6]],
                "C": 1.0,
            }
        },
        chart=planes.many_classes,
    ),
    "high-imbalance": Route(
        QUESTIONS["high-imbalance"],
        """Tell whether margin rebalancing is needless, crucial or hopeless

        The phase of the max-margin classifier as the minority's share vanishes, with the
        range of τ that makes both errors vanish (theorem 1.3 of Lyu, Zhou and Zhong).

        Input outside the theorem's assumptions gets the warning `outside_assumptions`. So does
        a dataset that is not separable, or whose errors at its size are far from the limits.
        """,
        {
            "Exponents": {"a": 0.5, "b": 0.3, "c": 0.1},
            "A dataset": {"dataset": {"n": 20000, "d": 10000, "n_minority": 100, "signal": 5}},
        },
        chart=planes.phase_diagram,
    ),
    "benign-overfitting/classification": Route(
        QUESTIONS["benign-overfitting/classification"],
        """Tell whether a max-margin classifier overfits noisy labels benignly

        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the classifier fits every label. Gives the limit of its leading
        weights, their error, and the most label noise that does no further harm.
        """,
        {
            "Four points on which overfitting is malignant": {
                "x": [[0.05, -0.05], [0.05, -0.05], [1, 0], [0.05, 0.25]],
                "y": [1, 1, 1, 1],
                "label_noise": 0.05,
            }
        },
    ),
    "benign-overfitting/regression": Route(
        QUESTIONS["benign-overfitting/regression"],
        """Tell whether a minimum-norm interpolator overfits benignly

        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the predictor fits every label. Gives the limit of its leading
        weights and their risk, beside the best weights and theirs.
        """,
        {
            "A curve, with tails of unequal length": {
                "x": [[1], [2], [3]],
                "y": [1, 4, 9],
                "tail_norm": [1, 2, 3],
            }
        },
    ),
    "simulations": Route(
        InParts(SimulationRequest, Simulation),
        """Check a forecast by experiment

        Starts a job that draws Gaussian datasets of the requested size and really fits the
        learner to each, with its τ, class weights and offsets. The result has the means and
        their standard errors beside the theory, as trained and with each recommended repair.
        For a profile, the rows are drawn from its fitted spectrum.

        A job that would need too much memory or time is refused with `job_too_large`.
        """,
        {
            "Twenty hard-margin fits": {
                "dataset": {"n": 400, "d": 200, "pi": 0.15, "signal": 1.75},
                "repeats": 20,
                "seed": 1,
            }
        },
        tag="Jobs",
        job="always",
    ),
}
