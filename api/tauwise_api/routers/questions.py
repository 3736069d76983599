"""The solver's other questions."""

from fastapi import APIRouter

from tauwise_api.openapi import PROBLEMS
from tauwise_api.route import add_question

router = APIRouter(prefix="/v1", tags=["Questions"], responses=PROBLEMS)

add_question(
    router,
    "calibration",
    summary="Forecast miscalibration, and calibrate the score",
    description="""
        Gives the Brier score, calibration error, confidence error and reliability diagram of
        sigmoid(score): as trained, after rebalancing, and after `recalibration`, the slope and
        offset that make the score a probability at the objective's `prevalence`.
    """,
    examples={
        "A max-margin classifier": {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.0}},
        "Trained on even classes, deployed at 20%": {
            "dataset": {"n": 1000, "d": 300, "pi": 0.5, "signal": 1.2},
            "learner": {"kind": "logistic", "C": 1.0},
            "objective": {"prevalence": 0.2},
        },
    },
)

add_question(
    router,
    "logits",
    summary="Forecast the distributions of training and test scores",
    description="""
        On new data each class's scores are Gaussian. Training pushes its own rows toward their
        margin, which is what overfitting looks like. This gives both distributions, the map
        between them, the share of support vectors and the training errors.

        Send a fitted model's training scores as `observed` to see whether the theory
        describes it.
    """,
    examples={
        "Figure 1 of Lyu, Zhou and Zhong": {
            "dataset": {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}
        },
        "With a sample of a model's training scores": {
            "dataset": {"n": 1000, "d": 200, "pi": 0.2, "signal": 1.0},
            "learner": {"kind": "logistic", "C": 0.1},
            "observed": {"minority": [-0.6, 0.7, 1.4, 2.9], "majority": [-7.1, -4.3, -1.8]},
        },
    },
)

add_question(
    router,
    "sweep",
    summary="Forecast along one or two inputs",
    description="""
        Gives the forecasts of `/v1/recommend` as columns, for up to 100,000 points, with the
        boundary at which the rows stop being separable. A point with no fit is marked in
        `status` and does not spoil the rest. Ask with `Accept: text/csv` for a row per point.
    """,
    examples={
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
    may_be_job=True,
)

add_question(
    router,
    "plan",
    summary="Find how many rows a target error takes",
    description="""
        Gives the least training set whose error at the recommended threshold reaches
        `target`, or says that none does and gives the floor. Also the learning curve, and
        what 100 more rows of either class would buy. The learner, C included, stays as sent.
    """,
    examples={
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
)

add_question(
    router,
    "multiclass",
    summary="Forecast the errors of K classes, and recommend intercept shifts",
    description="""
        For the summary of a fitted model or of scores, of up to 10,000 classes: the intercept
        shifts that best meet the objective, calibrated probabilities, the errors to expect with
        90% intervals, and the pairs most confused.

        For a profile, or Gaussian classes, the same forecast of a logistic regression that is yet
        to be fitted, with the joint logits of a pair of classes. Where its equations cannot be
        solved the answer is 422, with the code `not_converged`.
    """,
    examples={
        "Three classes with orthogonal means": {
            "counts": [500, 150, 40],
            "d": 300,
            "gram": [[6, 0, 0], [0, 6, 0], [0, 0, 6]],
            "C": 1.0,
        }
    },
)

add_question(
    router,
    "high-imbalance",
    summary="Tell whether margin rebalancing is needless, crucial or hopeless",
    description="""
        The phase of the max-margin classifier as the minority's share vanishes, with the
        range of τ that makes both errors vanish (theorem 1.3 of Lyu, Zhou and Zhong).

        Input outside the theorem's assumptions gets the warning `outside_assumptions`. So does
        a dataset that is not separable, or whose errors at its size are far from the limits.
    """,
    examples={
        "Exponents": {"a": 0.5, "b": 0.3, "c": 0.1},
        "A dataset": {"dataset": {"n": 20000, "d": 10000, "n_minority": 100, "signal": 5}},
    },
)

add_question(
    router,
    "benign-overfitting/classification",
    summary="Tell whether a max-margin classifier overfits noisy labels benignly",
    description="""
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the classifier fits every label. Gives the limit of its leading
        weights, their error, and the most label noise that does no further harm.
    """,
    examples={
        "Four points on which overfitting is malignant": {
            "x": [[0.05, -0.05], [0.05, -0.05], [1, 0], [0.05, 0.25]],
            "y": [1, 1, 1, 1],
            "label_noise": 0.05,
        }
    },
)

add_question(
    router,
    "benign-overfitting/regression",
    summary="Tell whether a minimum-norm interpolator overfits benignly",
    description="""
        Each point is a few leading coordinates and a long tail, nearly orthogonal to all other
        tails, with which the predictor fits every label. Gives the limit of its leading
        weights and their risk, beside the best weights and theirs.
    """,
    examples={
        "A curve, with tails of unequal length": {
            "x": [[1], [2], [3]],
            "y": [1, 4, 9],
            "tail_norm": [1, 2, 3],
        }
    },
)
