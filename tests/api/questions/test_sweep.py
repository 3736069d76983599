import csv
import io

import numpy as np
import pytest

import tauwise

DATASET = {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}


def over(**inputs):
    return [{"input": name, "values": list(values)} for name, values in inputs.items()]


def assert_point_is(columns, i, answer):
    threshold, tau = answer["recommended"]["threshold"], answer["recommended"]["tau"]
    expected = {name: answer[name] for name in ("regime", "separability_threshold", "auc")}
    expected |= {name: answer["parameters"][name] for name in ("rho", "beta0", "norm", "kappa")}
    expected["threshold"] = threshold["value"]
    for prefix, part in (("", answer), ("threshold_", threshold), ("tau_", tau)):
        for name in ("minority", "majority", "balanced"):
            expected[f"{prefix}{name}_error"] = part["errors"][name]
    assert {name: columns[name][i] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_the_studys_own_point_is_its_recommendation(ask, any_dataset, any_learner):
    learner = any_learner | {"class_weight": "balanced"}
    vary = over(n=[250, 300], tau=[0.5, 1, 2])
    answer = ask("sweep", any_dataset, learner=learner, vary=vary, include=["tau", "calibration"])
    assert answer["base"] == {"n": 300, "tau": 1}
    assert answer["inputs"] == {"n": [250] * 3 + [300] * 3, "tau": [0.5, 1, 2] * 2}
    assert_point_is(answer["columns"], 4, ask("recommend", any_dataset, learner=learner))

    calibration = ask("calibration", any_dataset, learner=learner)
    for prefix, group in (("", "as_trained"), ("rebalanced_", "rebalanced")):
        for name in ("mse", "modified_mse", "calibration_error", "confidence_error"):
            assert answer["columns"][prefix + name][4] == pytest.approx(calibration[group][name])


@pytest.mark.parametrize(
    ("base", "inputs", "point"),
    [
        ({"pi": 0.1}, {"n": 3000}, {"n": 3000, "pi": 0.1}),
        ({"n_minority": 80}, {"n": 3000}, {"n": 3000, "n_minority": 80}),
        ({"n_minority": 80}, {"pi": 0.3}, {"pi": 0.3}),
        ({"pi": 0.1}, {"n_minority": 30, "d": 90}, {"n_minority": 30, "d": 90}),
        ({"pi": 0.1}, {"n_minority": 30, "pi": 0.2}, {"n": 150, "pi": 0.2}),
        ({"pi": 0.1}, {"delta": 3, "d": 90}, {"n": 270, "d": 90, "pi": 0.1}),
        ({"pi": 0.1, "signal": 0}, {"signal": 2}, {"pi": 0.1, "signal": 2}),
    ],
)
def test_an_input_replaces_its_field_and_the_others_stay(ask, base, inputs, point):
    shared = {"n": 1000, "d": 500, "signal": 1.5}
    fields = {
        "learner": {"kind": "logistic", "C": 0.1, "class_weight": "balanced"},
        "objective": {"kind": "f1"},
    }
    vary = over(**{name: [value] for name, value in inputs.items()})
    answer = ask("sweep", shared | base, vary=vary, include=["tau"], **fields)
    assert_point_is(answer["columns"], 0, ask("recommend", shared | point, **fields))


def test_a_profile_keeps_its_majority_as_the_minority_grows(ask, spiked):
    profile, learner = tauwise.summarize(*spiked.draw(60, 240)), {"kind": "square", "C": 0.01}
    alone = ask("sweep", profile, learner=learner, vary=over(n_minority=[120]))
    pinned = ask("sweep", profile, learner=learner, vary=over(n_minority=[120], n=[360]))
    assert alone["columns"] == pinned["columns"]


def test_a_sweep_over_c_follows_really_fitted_models(ask, spiked):
    values = [0.001, 0.03, 1.0]
    answer = ask(
        "sweep", spiked.dataset(80, 320), learner={"kind": "logistic"}, vary=over(C=values)
    )
    for i, C in enumerate(values):
        learner = {"kind": "logistic", "C": C, "class_weight": {"minority": 1, "majority": 1}}
        forecast = [answer["columns"][f"{name}_error"][i] for name in ("minority", "majority")]
        assert spiked.mean_errors(learner, 80, 320, 0, 12) == pytest.approx(forecast, abs=0.025)


def test_figure_4_imbalance_hurts_the_minority_unless_tau_repairs_it(ask, make_world):
    shares = [0.1, 0.2, 0.3, 0.4, 0.5]
    dataset = {"n": 100, "d": 200, "pi": 0.1, "signal": 2.0}
    columns = ask("sweep", dataset, vary=over(pi=shares))["columns"]
    assert np.all(np.diff(columns["minority_error"]) < 0)
    assert np.all(np.diff(columns["majority_error"]) > 0)
    assert columns["tau_minority_error"] == pytest.approx(columns["tau_majority_error"])
    assert columns["best_tau"][-1] == pytest.approx(1)

    world, learner = make_world([(1.0, 200, 2.0)]), ask("recommend", dataset)["learner"]
    for i, share in enumerate(shares):
        real = world.mean_errors(learner, 100 * share, 100 * (1 - share), 0, repeats=30)
        forecast = columns["minority_error"][i], columns["majority_error"][i]
        assert real == pytest.approx(forecast, abs=0.025)


def test_figure_5_the_balanced_error_has_one_valley_in_tau(ask):
    vary = [{"input": "tau", "start": 0.1, "stop": 100, "points": 301, "scale": "log"}]
    answer = ask("sweep", {"n": 100, "d": 200, "pi": 0.15, "signal": 2.0}, vary=vary)
    columns = answer["columns"]
    assert np.all(np.diff(columns["minority_error"]) < 0)
    assert np.all(np.diff(columns["majority_error"]) > 0)
    valley = answer["inputs"]["tau"][np.argmin(columns["balanced_error"])]
    assert columns["best_tau"] == pytest.approx([valley] * 301, rel=0.02)


def test_figure_7_imbalance_worsens_calibration_after_rebalancing(ask):
    vary = [{"input": "pi", "start": 0.05, "stop": 0.25, "points": 70}]
    dataset = {"delta": 2, "pi": 0.1, "signal": 1.0}
    columns = ask("sweep", dataset, vary=vary, include=["calibration"])["columns"]
    for name in ("mse", "calibration_error", "confidence_error"):
        assert np.all(np.diff(columns[f"rebalanced_{name}"]) < 0)


def test_the_boundary_is_the_separability_threshold(ask):
    vary = [
        {"input": "signal", "values": [0, 1.75]},
        {"input": "delta", "start": 1, "stop": 30, "points": 30},
    ]
    boundary = ask("sweep", {"delta": 1, "pi": 0.15, "signal": 1}, vary=vary)["boundary"]
    assert boundary["signal"][-1] == 1.75
    assert boundary["delta"][-1] == pytest.approx(18.0083345889)
    # With even classes and no signal it is Cover's two rows per dimension.
    even = ask("sweep", {"delta": 1, "pi": 0.5, "signal": 0}, vary=over(delta=[1, 3]))
    assert even["boundary"] == {"delta": [pytest.approx(2)]}


def test_points_with_no_fit_are_marked_and_spoil_nothing(ask):
    learner, vary = {"kind": "max_margin"}, over(n=[10, 1e5, 1000])
    answer = ask("sweep", DATASET, learner=learner, vary=vary, include=["tau", "calibration"])
    columns = answer["columns"]
    assert columns["status"] == ["too_few_minority_rows", "not_separable", "ok"]
    assert columns["regime"] == [None, "non_separable", "separable"]
    assert columns["balanced_error"][:2] == columns["mse"][:2] == [None, None]
    assert_point_is(columns, 2, ask("recommend", DATASET, learner=learner))

    nothing = ask("sweep", DATASET, vary=over(n_minority=[900]), include=["calibration"])
    assert nothing["columns"]["status"] == ["invalid_value"]


def test_csv_has_the_same_numbers_with_gaps_left_empty(ask, client):
    body = {"dataset": DATASET, "learner": {"kind": "max_margin"}, "vary": over(n=[1000, 1e5])}
    response = client.post("/v1/sweep", json=body, headers={"Accept": "text/csv"})
    fitted, unfitted = csv.DictReader(io.StringIO(response.text))
    assert float(fitted["n"]) == 1000
    assert float(fitted["rho"]) == ask("sweep", **body)["columns"]["rho"][0]
    assert (unfitted["status"], unfitted["rho"]) == ("not_separable", "")
    assert "mse" not in fitted


def test_the_largest_grid_is_answered(client):
    vary = [
        {"input": "pi", "start": 0.01, "stop": 0.5, "points": 250},
        {"input": "signal", "start": 0, "stop": 3, "points": 400},
    ]
    body = {"dataset": {"delta": 1, "pi": 0.1, "signal": 1}, "vary": vary}
    assert client.post("/v1/sweep", json=body).content.count(b'"ok"') == 100_000


@pytest.mark.parametrize(
    ("vary", "field"),
    [
        (over(pi=[0.1] * 400, d=[10] * 251), "vary"),
        (over(pi=[0.1]) * 2, "vary"),
        (over(n=[100], delta=[2]), "vary"),
        (over(pi=[0.1], n=[100], d=[10]), "vary"),
        (over(C=[1]), "learner.kind"),
        (over(pi=[0.1, 15]), "vary.0.values"),
        ([{"input": "pi", "start": 0.1}], "vary.0.stop"),
        ([{"input": "pi", "values": [0.1], "points": 5}], "vary.0.values"),
        ([{"input": "signal", "start": 0, "stop": 1, "scale": "log"}], "vary.0.start"),
    ],
)
def test_a_bad_grid_is_refused_with_its_field(ask, vary, field):
    assert ask("sweep", DATASET, status=422, vary=vary)["field"] == field
