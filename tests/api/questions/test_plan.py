import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise_solver.questions.learning_curve import signals_giving
from tauwise_solver.study import Learner, Objective
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.theory.forecast import forecast_grid
from tauwise_solver.theory.population import population_of, with_unit_signal

DATASET = {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}
LOGISTIC = {"kind": "logistic", "C": 0.003}


def at_threshold(answer):
    return answer["recommended"]["threshold"]["errors"]


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_the_plan_lies_where_its_curve_first_meets_the_target(ask, any_dataset, any_learner):
    present = at_threshold(ask("recommend", any_dataset, learner=any_learner))["balanced"]
    target = present + 0.04
    answer = ask("plan", any_dataset, learner=any_learner, target={"balanced_error": target})
    curve = answer["curve"]
    assert answer["present"]["errors"]["balanced"] == pytest.approx(present)
    assert curve["error"][curve["n"].index(300)] == pytest.approx(present, abs=1e-4)
    assert answer["planned"]["errors"]["balanced"] <= target
    meeting = [n for n, e in zip(curve["n"], curve["error"], strict=True) if e and e <= target]
    assert answer["n"] == meeting[0] < 300


@pytest.mark.parametrize("grow", ["both", "minority"])
def test_one_row_fewer_misses_the_target(ask, grow):
    learner = LOGISTIC | {"class_weight": "balanced"}
    answer = ask("plan", DATASET, learner=learner, target={"balanced_error": 0.1}, grow=grow)

    def error(n):
        dataset = DATASET | {"n": n, "pi": 0.1 if grow == "both" else (n - 900) / n}
        return at_threshold(ask("recommend", dataset, learner=learner))["balanced"]

    n = answer["n"]
    assert error(n) <= 0.1 < error(n - 1)
    assert answer["n_minority"] == pytest.approx(0.1 * n if grow == "both" else n - 900)


def test_models_trained_at_the_planned_size_reach_the_target(ask, spiked):
    dataset = spiked.dataset(30, 120)
    answer = ask("plan", dataset, learner=LOGISTIC, target={"balanced_error": 0.15})
    learner = ask("recommend", dataset, learner=LOGISTIC)["learner"]
    n, n_minority, threshold = (answer["planned"][k] for k in ("n", "n_minority", "threshold"))
    assert n > 300
    real = spiked.mean_errors(learner, n_minority, n - n_minority, threshold, repeats=20)
    assert real.mean() == pytest.approx(0.15, abs=0.008)


def test_an_error_below_the_ideal_classifiers_is_unattainable(ask):
    answer = ask("plan", DATASET, target={"balanced_error": 0.05})
    assert (answer["attainable"], answer["n"], answer["n_minority"]) == (False, None, None)
    assert answer["floor"] == pytest.approx(ndtr(-1.5), abs=1e-6)


def test_the_minority_alone_has_a_higher_floor(ask):
    answer = ask(
        "plan", DATASET, learner=LOGISTIC, target={"balanced_error": 0.075}, grow="minority"
    )
    even = ask("recommend", DATASET | {"n": 1800, "pi": 0.5}, learner=LOGISTIC)
    assert not answer["attainable"]
    assert answer["floor"] == pytest.approx(at_threshold(even)["balanced"])
    assert "minority_alone_falls_short" in codes(answer)


@pytest.mark.parametrize("slack", [0.01, 1e-5])
def test_a_dip_before_the_interpolation_peak_is_found(ask, slack):
    dataset, learner = DATASET | {"pi": 0.3}, {"kind": "square", "C": 1000.0}
    vary = [{"input": "n", "values": list(range(7, 500))}]
    errors = ask("sweep", dataset, learner=learner, vary=vary)["columns"][
        "threshold_balanced_error"
    ]
    target = min(errors) + slack
    answer = ask("plan", dataset, learner=learner, target={"balanced_error": target})
    assert answer["n"] == 7 + np.argmax(np.array(errors) <= target)
    assert "target_lost_again" in codes(answer)


def test_sizes_with_no_fit_are_passed_over(ask):
    learner = {"kind": "logistic", "C": None}
    answer = ask("plan", DATASET, learner=learner, target={"balanced_error": 0.3})
    assert answer["present"] is None
    assert answer["n"] == np.ceil(500 * ask("recommend", DATASET)["separability_threshold"])


def test_a_learner_with_no_fit_at_any_size_is_refused(ask):
    fields = {"learner": {"kind": "max_margin"}, "target": {"balanced_error": 0.3}}
    dataset = {"n": 1e6, "d": 2, "pi": 0.1, "signal": 0.1}
    assert ask("plan", dataset, status=422, grow="minority", **fields)["code"] == "not_separable"


def test_two_class_errors_are_both_just_met(ask):
    target = {"minority_error": 0.2, "majority_error": 0.03}
    errors = ask("plan", DATASET, learner=LOGISTIC, target=target)["planned"]["errors"]
    assert (errors["minority"], errors["majority"]) == pytest.approx((0.2, 0.03), abs=1e-4)


def test_one_class_error_is_met_at_the_objectives_threshold(ask):
    objective = {"kind": "false_positive_rate", "at_most": 0.01}
    answer = ask("plan", DATASET, objective=objective, target={"minority_error": 0.4})
    errors = answer["planned"]["errors"]
    assert (errors["minority"], errors["majority"]) == pytest.approx((0.4, 0.01), abs=1e-4)


@pytest.mark.parametrize("kind", ["balanced_error", "f1"])
def test_a_hundred_more_rows_of_a_class_leave_the_prevalence_as_it_is(ask, kind):
    fields = {"learner": LOGISTIC, "objective": {"kind": kind}}
    more = ask("plan", DATASET, target={"minority_error": 0.3}, **fields)["more_rows"]
    fields["objective"]["prevalence"] = 0.1
    for name, n_minority in (("minority", 200), ("majority", 100)):
        grown = ask("recommend", DATASET | {"n": 1100, "pi": n_minority / 1100}, **fields)
        assert more[name]["errors"] == pytest.approx(at_threshold(grown))


def test_profiles_forecast_four_times_the_data_within_their_intervals(ask, spiked):
    grown = ask("recommend", spiked.dataset(240, 960), learner=LOGISTIC)
    threshold = grown["recommended"]["threshold"]["value"]
    real = spiked.mean_errors(grown["learner"], 240, 960, threshold, repeats=5).mean()
    forecasts, covered = [], []
    for _ in range(20):
        profile = tauwise.summarize(*spiked.draw(60, 240))
        answer = ask("plan", profile, learner=LOGISTIC, target={"balanced_error": real})
        forecasts.append(np.interp(1200, answer["curve"]["n"], answer["curve"]["error"]))
        low, high = answer["interval"]["n"]
        covered.append((low or np.inf) <= 1200 <= (high or np.inf))
    assert np.mean(np.abs(np.array(forecasts) - real)) < 0.03
    assert np.mean(covered) >= 0.75


def test_a_plans_interval_draws_apart_beyond_what_the_present_errors_noise_explains(ask, spiked):
    """With ample rows the error is Φ(−signal), so the interval's ends show their signals."""
    profile = tauwise.summarize(*spiked.draw(4000, 8000))
    answer = ask("plan", profile, learner=LOGISTIC, target={"balanced_error": 0.01})
    now = answer["curve"]["n"].index(12000)
    present = ndtri(answer["curve"]["low"][now]) / ndtri(answer["curve"]["high"][now])
    low, high = ndtri(answer["interval"]["floor"])
    assert 1.1 < low / high / present < 1.25


def test_a_profiles_curve_keeps_a_bound_with_the_room_that_its_present_threshold_does(ask, spiked):
    profile, floor = tauwise.summarize(*spiked.draw(60, 240)), {"kind": "recall", "at_least": 0.8}
    answer = ask("plan", profile, learner=LOGISTIC, objective=floor, target={"majority": 0.1})
    present, planned = (answer[stage]["errors"]["objective"] for stage in ("present", "planned"))
    assert planned == pytest.approx(present)
    assert present > 0.85


def test_unscaled_columns_keep_their_measured_shape(ask):
    X, y = load_wine(return_X_y=True)
    y, learner = y == 1, {"kind": "logistic", "C": 1}
    profile = tauwise.summarize(X, y)
    answer = ask("plan", profile, learner=learner, target={"balanced_error": 0.1})
    assert np.diff(answer["curve"]["error"]).max() < 1e-4
    # The floor is that of the measured shape, at the strength that gives the present error.
    measured = with_unit_signal(population_of(Profile.model_validate(profile).dataset()))
    model = Learner("logistic", 1.0)
    signal = signals_giving([answer["present"]["errors"]["balanced"]], measured, model)
    sizes = {"n_minority": 1e7 * measured.n_minority, "n_majority": 1e7 * measured.n_majority}
    ideal = forecast_grid(measured, model, Objective(), signal_factor=signal, **sizes)
    floor = (ideal.threshold_minority_error + ideal.threshold_majority_error) / 2
    assert answer["floor"] == pytest.approx(floor[0], abs=0.002)

    rng, errors, minority = np.random.default_rng(0), [], round(answer["n_minority"])
    for _ in range(30):
        rows = [rng.permutation(np.flatnonzero(y == label)) for label in (True, False)]
        train = np.append(rows[0][:minority], rows[1][: int(answer["n"]) - minority])
        model = LogisticRegression(solver="newton-cholesky").fit(X[train], y[train])
        wrong = (model.decision_function(X) > answer["planned"]["threshold"]) != y
        errors += [wrong[np.setdiff1d(each, train)].mean() for each in rows]
    assert np.mean(errors) == pytest.approx(0.1, abs=0.03)


def test_labels_unrelated_to_the_features_promise_nothing(ask, make_world):
    profile = tauwise.summarize(*make_world([(1.0, 100, 0.0)]).draw(50, 200))
    answer = ask("plan", profile, learner=LOGISTIC, target={"balanced_error": 0.1})
    assert not answer["attainable"]
    assert "no_signal" in codes(answer)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"target": {}}, "target"),
        ({"target": {"balanced_error": 10}}, "target.balanced_error"),
        ({"target": {"balanced_error": 0.1, "minority_error": 0.1}}, "target"),
        ({"dataset": {"delta": 2, "pi": 0.1, "signal": 1}}, "dataset.delta"),
    ],
)
def test_a_bad_request_is_refused_with_its_field(ask, fields, field):
    body = {"dataset": DATASET, "target": {"balanced_error": 0.1}} | fields
    assert ask("plan", status=422, **body)["field"] == field
