"""Answers for summaries of held-out scores, against distributions whose errors are known."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit, ndtr
from sklearn.metrics import fbeta_score, matthews_corrcoef, roc_auc_score

import tauwise
from tauwise.data.dataset import Dataset, Rows
from tauwise.held_out.record import HeldOut
from tauwise.summary.scores import pack_scores

SERVICE = tauwise.InProcess()
# For each shape, the minority's law and the majority's.
LAWS = {
    "bell": (stats.norm(1.6), stats.norm()),
    "wider minority": (stats.norm(2, 1.6), stats.norm()),
    "skewed up": (stats.lognorm(1, scale=5), stats.lognorm(1)),
    "skewed down": (stats.gumbel_l(1.8), stats.gumbel_l()),
    "heavy": (stats.t(3, 2), stats.t(3)),
}
each_shape = pytest.mark.parametrize("laws", LAWS.values(), ids=LAWS)


def sample(laws, rng, rows=(40, 500)):
    scores = [law.rvs(n, random_state=rng) for law, n in zip(laws, rows, strict=True)]
    return np.concatenate(scores), np.repeat([1, 0], rows)


def answer_for(scores, y, groups=None, **objective):
    summary = tauwise.summarize_scores(scores, y, groups=groups)
    return SERVICE.recommend(summary, objective=objective or None)


def threshold_for(scores, y, groups=None, **objective):
    return answer_for(scores, y, groups, **objective)["recommended"]["threshold"]


def true_errors(laws, cut):
    return laws[0].cdf(cut), laws[1].sf(cut)


def forecast(threshold):
    return threshold["errors"]["minority"], threshold["errors"]["majority"]


def codes(answer):
    return {warning["code"] for warning in answer["warnings"]}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_it_needs_no_learner_and_leaves_the_theorys_fields_null(rng):
    scores, y = sample(LAWS["bell"], rng)
    answer = answer_for(scores, y)
    assert {answer[name] for name in ("regime", "learner", "parameters")} == {None}
    assert answer["recommended"]["tau"] is answer["recommended"]["training"] is None
    assert answer["auc"] == pytest.approx(roc_auc_score(y, scores), abs=0.003)
    assert answer["scores"]["majority"]["std"] == pytest.approx(scores[y == 0].std(), rel=0.01)
    assert answer["errors"]["majority"] == pytest.approx(0.5, abs=0.05)
    assert answer["warnings"] == []


@each_shape
def test_the_threshold_is_near_the_best_and_the_intervals_cover(laws, rng):
    least = np.min(np.add(*true_errors(laws, np.linspace(-2, 6, 2000)))) / 2
    regrets, covered = [], []
    for _ in range(150):
        threshold = threshold_for(*sample(laws, rng))
        missed, flagged = true_errors(laws, threshold["value"])
        regrets.append((missed + flagged) / 2 - least)
        # As counted on the test set that the intervals leave room for.
        missed, flagged = rng.binomial([200, 700], [missed, flagged]) / [200, 700]
        truth = {"minority": missed, "majority": flagged, "balanced": (missed + flagged) / 2}
        intervals = threshold["errors"]["interval"]
        covered += [intervals[name][0] <= truth[name] <= intervals[name][1] for name in truth]
    assert np.mean(regrets) < 0.004
    # These classes lie about as far apart as the prior expects, which is where it covers most.
    assert 0.88 < np.mean(covered) < 0.97


@pytest.mark.parametrize("distance", [0.8, 1.3, 2.5])
def test_with_fifteen_rows_the_forecast_is_true_on_average_of_weak_and_strong_models(rng, distance):
    laws, misses = (stats.norm(distance), stats.norm()), []
    for _ in range(300):
        threshold = threshold_for(*sample(laws, rng, (15, 400)))
        misses.append(np.subtract(forecast(threshold), true_errors(laws, threshold["value"])))
    assert abs(np.mean(misses)) < 0.015


@pytest.mark.parametrize(
    ("side", "allowed", "objective"),
    [
        (0, 0.1, {"kind": "recall", "at_least": 0.9}),
        (1, 0.02, {"kind": "false_positive_rate", "at_most": 0.02}),
    ],
    ids=["recall", "false positives"],
)
def test_a_bound_holds_nine_times_in_ten_whatever_the_shape(rng, side, allowed, objective):
    held = []
    for laws in LAWS.values():
        cuts = [threshold_for(*sample(laws, rng), **objective)["value"] for _ in range(200)]
        held.append(np.mean(true_errors(laws, cuts)[side] <= allowed))
    assert 0.87 <= np.mean(held) <= 0.95
    assert min(held) >= 0.9 - 3 * (0.9 * 0.1 / 200) ** 0.5


def test_a_floor_on_recall_holds_when_a_model_of_noise_finds_the_minority_tight(rng):
    """The model is the difference of the class means, whose new scores are exactly Gaussian."""
    y, rows = np.repeat([1, 0], [30, 150]), np.repeat([30, 150], [30, 150])
    held, signs = [], 2 * y - 1
    while len(held) < 300:
        X = rng.normal(size=(180, 100)) + 0.06 * y[:, None]
        weights, others = X.T @ (signs / rows), np.where(y[:, None], X[:30].mean(0), X[30:].mean(0))
        scores = X @ weights - signs * np.sum(X * (X - others), axis=1) / (rows - 1)
        if scores[:30].std() < 0.9 * scores[30:].std():
            summary = pack_scores(
                Dataset.of(Rows(None, 180), y), HeldOut(scores, "given", X @ weights)
            )
            answer = SERVICE.recommend(summary, objective={"kind": "recall", "at_least": 0.9})
            cut = answer["recommended"]["threshold"]["value"]
            held.append(ndtr((cut - 0.06 * weights.sum()) / np.linalg.norm(weights)) <= 0.1)
    assert np.mean(held) >= 0.85


def test_a_recall_bound_costs_less_than_the_order_statistic(rng):
    """Of 40 rows, the second lowest is the highest that lies under the tenth percentile nine
    times in ten."""
    saved = []
    for laws in 60 * list(LAWS.values()):
        scores, y = sample(laws, rng)
        ours = threshold_for(scores, y, kind="recall", at_least=0.9)["value"]
        saved.append(laws[1].sf(np.sort(scores[y == 1])[1]) - laws[1].sf(ours))
    assert np.mean(saved) > 0.005


@pytest.mark.parametrize(("confidence", "low", "high"), [(0.5, 0.4, 0.62), (0.9, 0.85, 0.97)])
def test_a_floor_on_precision_holds_as_often_as_asked(rng, confidence, low, high):
    laws, goal = LAWS["wider minority"], {"at_least": 0.4, "confidence": confidence}
    cuts = [
        threshold_for(*sample(laws, rng), kind="precision", **goal)["value"] for _ in range(200)
    ]
    missed, flagged = true_errors(laws, cuts)
    assert low <= np.mean(40 * (1 - missed) * 0.6 >= 500 * flagged * 0.4) <= high


def test_at_even_confidence_the_forecast_lies_on_the_bound(rng):
    threshold = threshold_for(
        *sample(LAWS["bell"], rng), kind="recall", at_least=0.8, confidence=0.5
    )
    assert threshold["errors"]["objective"] == pytest.approx(0.8)


@pytest.mark.parametrize(("rows", "warned"), [(44, True), (45, False)])
def test_too_few_rows_for_a_bound_are_named_with_the_number_needed(rng, rows, warned):
    """0.95⁴⁵ is the first power under 0.1."""
    answer = answer_for(*sample(LAWS["bell"], rng, (rows, 500)), kind="recall", at_least=0.95)
    said = [w["message"] for w in answer["warnings"] if w["code"] == "too_few_rows_for_bound"]
    assert len(said) == warned
    assert all("at least 45 independent rows of the minority" in message for message in said)
    assert answer["recommended"]["threshold"]["errors"]["objective"] > 0.95


def test_a_precision_that_no_cut_reaches_flags_nothing_and_says_so(rng):
    answer = answer_for(
        *sample((stats.norm(0.3, 0.8), stats.norm()), rng), kind="precision", at_least=0.9
    )
    assert answer["recommended"]["threshold"]["errors"]["minority"] > 0.99
    assert "precision_out_of_reach" in codes(answer)


@pytest.mark.parametrize(
    ("objective", "measure"),
    [
        ({"kind": "mcc"}, matthews_corrcoef),
        ({"kind": "fbeta", "beta": 2}, lambda y, flagged: fbeta_score(y, flagged, beta=2)),
        ({"kind": "f1", "positive": 0}, lambda y, to: fbeta_score(y, to, beta=1, pos_label=0)),
    ],
)
def test_with_many_rows_an_objective_reaches_its_best_counted_value(rng, objective, measure):
    scores, y = sample(LAWS["heavy"], rng, (2000, 10_000))
    threshold = threshold_for(scores, y, **objective)
    reached = measure(y, scores > threshold["value"])
    assert reached > max(measure(y, scores > cut) for cut in np.linspace(0, 4, 21)) - 0.005
    assert threshold["errors"]["objective"] == pytest.approx(reached, abs=0.01)


def test_a_million_rows_make_a_small_summary_that_keeps_the_far_tail(rng):
    laws = LAWS["heavy"]
    summary = tauwise.summarize_scores(*sample(laws, rng, (5000, 1_000_000)))
    assert len(json.dumps(summary)) < 16_000
    goal = {"kind": "false_positive_rate", "at_most": 1e-3}
    cut = SERVICE.recommend(summary, objective=goal)["recommended"]["threshold"]["value"]
    assert 0.85e-3 < laws[1].sf(cut) <= 1e-3


def test_other_units_or_the_other_label_order_change_no_error(rng):
    scores, y = sample(LAWS["skewed up"], rng)
    plain, moved = threshold_for(scores, y), threshold_for(1e-6 * scores + 3, y)
    mirrored = threshold_for(-scores, 1 - y)
    assert (plain["above"], mirrored["above"]) == ("minority", "majority")
    assert (moved["value"] - 3) * 1e6 == pytest.approx(plain["value"], rel=1e-3)
    assert mirrored["value"] == pytest.approx(-plain["value"], rel=1e-3)
    for other in (moved, mirrored):
        assert forecast(other) == pytest.approx(forecast(plain), abs=1e-3)


def test_probabilities_get_the_cut_of_their_log_odds_and_are_cut_at_a_half_as_trained(rng):
    scores, y = sample((stats.norm(0, 4), stats.norm(-8, 4)), rng)
    as_odds, as_chances = answer_for(scores, y), answer_for(expit(scores), y)
    cuts = [answer["recommended"]["threshold"]["value"] for answer in (as_odds, as_chances)]
    assert logit(cuts[1]) == pytest.approx(cuts[0], abs=0.05)
    assert as_chances["errors"]["minority"] == pytest.approx(
        as_odds["errors"]["minority"], abs=0.01
    )


@pytest.mark.parametrize("trees", [1, 5, 100])
def test_votes_are_cut_between_their_values_and_forecast_as_counted(rng, trees):
    y = np.repeat([1, 0], [200, 2000])
    scores = rng.binomial(trees, expit(rng.normal(size=2200) * 2 + 4 * y - 4)) / trees
    threshold = threshold_for(scores, y)
    assert np.abs(scores - threshold["value"]).min() > 0.1 / trees
    counted = (
        np.mean(scores[y == 1] <= threshold["value"]),
        np.mean(scores[y == 0] > threshold["value"]),
    )
    assert forecast(threshold) == pytest.approx(counted, abs=0.025)
    best = min(
        np.mean(scores[y == 1] <= c) + np.mean(scores[y == 0] > c) for c in np.unique(scores)
    )
    assert sum(counted) < best + 0.02


def test_a_bound_on_tied_scores_takes_the_whole_tie(rng):
    y = np.repeat([1, 0], [200, 2000])
    scores = np.concatenate(
        [rng.choice(3, 200, p=[0.02, 0.3, 0.68]), rng.choice(3, 2000, p=[0.7, 0.29, 0.01])]
    )
    assert threshold_for(scores, y, kind="recall", at_least=0.9)["value"] == 0.5
    assert threshold_for(scores, y, kind="false_positive_rate", at_most=0.1)["value"] == 1.5


@pytest.mark.parametrize(
    ("objective", "always"),
    [
        ({}, "majority"),
        ({"kind": "recall", "at_least": 0.9}, "minority"),
        ({"kind": "f1"}, "minority"),
    ],
)
@pytest.mark.parametrize("noise", [0, 1e-15])
def test_constant_scores_send_every_row_to_one_class(rng, objective, always, noise):
    y = np.repeat([1, 0], [20, 200])
    answer = answer_for(-1 + noise * rng.normal(size=220), y, **objective)
    threshold = answer["recommended"]["threshold"]
    assert (threshold["value"], threshold["always"]) == (None, always)
    assert (threshold["errors"]["balanced"], answer["errors"]["minority"]) == (0.5, 1)
    assert "no_signal" in codes(answer)


def test_scores_with_no_signal_promise_nothing(rng):
    answers = [answer_for(*sample((stats.norm(), stats.norm()), rng)) for _ in range(50)]
    errors = [answer["recommended"]["threshold"]["errors"]["balanced"] for answer in answers]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.025)
    assert sum("no_signal" in codes(answer) for answer in answers) >= 48


def test_reversed_scores_are_named_and_not_trusted(rng):
    scores, y = sample(LAWS["bell"], rng)
    answer = answer_for(-scores, y)
    assert "reversed_scores" in codes(answer)
    assert "no_signal" not in codes(answer)
    assert answer["recommended"]["threshold"]["errors"]["balanced"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("rows", [2, 3])
def test_a_class_of_two_or_three_rows_gets_a_useful_cut_and_a_wide_interval(rng, rows):
    answers = [answer_for(*sample(LAWS["bell"], rng, (rows, 300))) for _ in range(60)]
    thresholds = [answer["recommended"]["threshold"] for answer in answers]
    missed, flagged = true_errors(LAWS["bell"], [each["value"] for each in thresholds])
    low, high = np.transpose([each["errors"]["interval"]["minority"] for each in thresholds])
    assert np.mean(missed + flagged) / 2 < ndtr(-0.8) + 0.015
    assert np.mean((low <= missed) & (missed <= high)) > 0.85
    assert all("few_minority_rows" in codes(answer) for answer in answers)


def test_classes_far_apart_are_cut_in_the_gap_with_no_claim_of_certainty(rng):
    answer = answer_for(*sample((stats.norm(30), stats.norm()), rng, (20, 200)))
    threshold = answer["recommended"]["threshold"]
    assert 6 < threshold["value"] < 24
    assert threshold["errors"]["interval"]["minority"] == pytest.approx([0, 1 - 0.05 ** (1 / 20)])
    assert "almost_no_error" in codes(answer)


def test_one_wild_score_moves_nothing(rng):
    scores, y = sample(LAWS["bell"], rng)
    wild = np.where(scores == scores.min(), -1e9, scores)
    assert threshold_for(wild, y)["value"] == pytest.approx(
        threshold_for(scores, y)["value"], abs=0.15
    )


def test_intervals_count_groups_and_not_rows(rng):
    scores, y = sample(LAWS["bell"], rng, (20, 80))

    def width(*arguments):
        return np.ptp(threshold_for(*arguments)["errors"]["interval"]["balanced"])

    copies = np.repeat(scores, 10), np.repeat(y, 10)
    groups = np.repeat(np.arange(100), 10)
    assert width(*copies, groups) == pytest.approx(width(scores, y), rel=0.15)
    assert width(*copies) < 0.5 * width(scores, y)
    # Groups whose rows have nothing in common cost little.
    scores, y = sample(LAWS["bell"], rng, (200, 800))
    assert width(scores, y, groups) == pytest.approx(width(scores, y), rel=0.25)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("prevalence", [0.2, 0.01])
def test_calibration_finds_the_true_log_odds(rng, sign, prevalence):
    scores, y = sample((stats.norm(3, 2), stats.norm(-1, 2)), rng, (4000, 16_000))
    summary = tauwise.summarize_scores(sign * scores, y if sign > 0 else 1 - y)
    answer = SERVICE.calibration(
        summary, objective={"prevalence": prevalence, "positive": "minority"}
    )
    line = answer["recalibration"]
    assert line["slope"] == pytest.approx(sign, abs=0.04)
    assert line["offset"] == pytest.approx(logit(prevalence) - 1, abs=0.08)

    weights = np.where(y, prevalence / 4000, (1 - prevalence) / 16_000)
    brier = weights @ (expit(scores) - y) ** 2
    assert answer["as_trained"]["mse"] == pytest.approx(brier, rel=0.02)
    assert (
        answer["recalibrated"]["calibration_error"]
        < 0.01 * answer["as_trained"]["calibration_error"]
    )
    assert sum(answer["recalibrated"]["reliability"]["share"]) == pytest.approx(1)


def test_calibration_of_constant_scores_is_the_prevalence():
    answer = SERVICE.calibration(tauwise.summarize_scores(np.full(100, 2.0), np.arange(100) < 10))
    assert answer["recalibration"] == pytest.approx({"slope": 0, "offset": logit(0.1)})
    assert answer["recalibrated"]["mse"] == pytest.approx(0.09)


def test_whole_weights_stand_for_repeated_rows_but_add_no_certainty(rng):
    scores, y = sample(LAWS["bell"], rng, (60, 300))
    weights = np.where(scores < 1, 4, 1)
    weighted = tauwise.summarize_scores(scores, y, sample_weight=weights)
    ours = SERVICE.recommend(weighted)
    repeated = answer_for(np.repeat(scores, weights), np.repeat(y, weights))
    assert ours["objective"]["prevalence"] == pytest.approx(repeated["objective"]["prevalence"])
    assert ours["auc"] == pytest.approx(repeated["auc"], abs=0.01)
    own = weights[y == 1]
    assert weighted["minority"]["independent_rows"] == pytest.approx(own.sum() ** 2 / (own @ own))


def test_weights_that_only_balance_the_classes_leave_the_prevalence(rng):
    scores, y = sample(LAWS["bell"], rng, (50, 450))
    balanced, sampled = (
        tauwise.summarize_scores(scores, y, sample_weight=np.where(y, *weights))["prevalence"]
        for weights in ((9, 1), (1, 11))
    )
    assert (balanced, sampled) == pytest.approx((0.1, 0.01))


def test_a_bound_that_only_flagging_every_row_keeps_still_names_the_rows_needed(rng):
    answer = answer_for(*sample(LAWS["bell"], rng, (3, 300)), kind="recall", at_least=0.9999)
    assert answer["recommended"]["threshold"]["errors"]["majority"] > 0.95
    assert "too_few_rows_for_bound" in codes(answer)


@pytest.mark.parametrize("minority", [0, 1])
def test_as_trained_a_probability_of_a_half_goes_to_the_earlier_label(minority):
    y = np.repeat([minority, 1 - minority], [400, 2000])
    scores = np.where(np.arange(2400) % 2, y, 0.5)
    errors = answer_for(scores, y)["errors"]
    expected = (0.5, 0) if minority else (0, 0.5)
    assert (errors["minority"], errors["majority"]) == pytest.approx(expected, abs=0.03)
