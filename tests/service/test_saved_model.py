"""A saved model reads a later file as it read the first, from Python and by `tauwise predict`."""

import json

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

from tauwise import DataError, RequestRefused
from tauwise.advice.fit_file import fit_file
from tauwise.sklearn import ForecastWarning, RebalancedClassifier
from tauwise.tables.preparation import TablePreparation
from tauwise_service.cli.main import app
from tests.support.tables import advice_on, command, customers

pytestmark = pytest.mark.filterwarnings(
    "error::tauwise.sklearn.ForecastWarning", "error::FutureWarning"
)


def rows(count, seed):
    frame, rng = customers(count, seed), np.random.default_rng(seed + 10)
    left = (frame.left == "gone").to_numpy()
    codes = np.where(left ^ (rng.random(count) < 0.3), "038", "250.10")
    return frame.rename(columns={"joined": "born"}).assign(
        income=rng.normal(5000 + 900 * left, 900).round(),
        rate=rng.normal(4 + left, 1).round(3),
        code=np.where(rng.random(count) < 0.1, "V57", codes),
    )


OLD, NEW = rows(400, 0), rows(1500, 1)
NEW.loc[:20, "plan"] = "never seen"
NEW["added since"] = 1


def saved_for(file, *options, label="left"):
    advice = advice_on(file, "--save", str(file.with_name("model")), *options, label=label)
    return advice, joblib.load(file.with_name("model"))


def run_predict(model, file, *options):
    arguments = ["predict", str(model), str(file), "--out", str(file.with_name("out.csv"))]
    return CliRunner().invoke(app, [*arguments, *options], catch_exceptions=False)


def predicted(model, file):
    result = run_predict(model, file, "--json")
    assert result.exit_code == 0, result.output
    return pd.read_csv(file.with_name("out.csv")), json.loads(result.stdout)


def built_by(recipe):
    exec(recipe, names := {})
    return names["model"]


def as_csv(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return pd.read_csv(path, sep=options.get("sep", ","))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    as_csv(OLD, folder / "old"), as_csv(NEW, folder / "new")
    (folder / "advice").write_text(json.dumps(saved_for(folder / "old")[0]))
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return joblib.load(folder / "model")


def test_it_errs_as_forecast_and_its_probabilities_are_calibrated(folder, model):
    lines, answer = predicted(folder / "model", folder / "new")
    error = (lines.prediction != NEW.left).groupby(NEW.left).mean().mean()
    assert answer["measured"]["balanced_error"] == pytest.approx(error)
    assert answer["forecast"]["balanced_error"] == model.forecast_.expected.balanced_error
    many = rows(8000, 2)  # the error on 1,500 rows is itself about a point off
    error = (model.predict(many) != many.left).groupby(many.left).mean().mean()
    assert error == pytest.approx(model.forecast_.expected.balanced_error.value, abs=0.04)
    share = (NEW.left == "gone").mean()
    assert lines.probability.mean() == pytest.approx(share, abs=0.03)
    assert answer["prevalence"]["low"] < share < answer["prevalence"]["high"]
    assert "Measured" in run_predict(folder / "model", folder / "new").stdout


def test_the_printed_recipe_and_a_raw_frame_give_the_same_model(folder, model):
    printed = command("advise", folder / "old", label="left").stdout.partition("In Python:\n")[2]
    assert printed.strip() == json.loads((folder / "advice").read_text())["model"]["recipe"]
    frames = pd.read_csv(folder / "old"), pl.read_csv(folder / "old", infer_schema_length=None)
    others = [
        RebalancedClassifier().fit(f[[n for n in OLD if n != "left"]], f["left"]) for f in frames
    ]
    for other in (built_by(printed), *others):
        np.testing.assert_allclose(other.decision_function(NEW), model.decision_function(NEW))
        assert other.feature_names_in_.tolist() == OLD.columns.drop("left").tolist()


def respelt(frame, rng):
    """The same rows as another person would save them, and the options for `to_csv`."""
    european = rng.random() < 0.5

    def number(value, digits):
        text = f"{value:{rng.choice([',', ''])}.{digits}f}".replace(
            "nan", rng.choice(["", "NA", "?"])
        )
        return text.translate(str.maketrans(",.", ".,")) if european else text

    case = rng.choice([str.upper, str.lower, str.title, "  {} ".format])
    yes, no = rng.choice([("Y", "N"), ("true", "false"), ("1", "0"), ("YES", "no")])
    form = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d 00:00"])
    frame = frame.assign(
        bill=[rng.choice(["", "$"]) + number(v, 2) if v == v else "" for v in frame.bill],
        income=[number(value, 0) for value in frame.income],
        rate=[number(value, 3) for value in frame.rate],
        renews=frame.renews.map({"Yes": yes, "No": no}),
        born=pd.to_datetime(frame.born, dayfirst=True).dt.strftime(str(form)),
        **{name: frame[name].map(case) for name in ("plan", "remark", "code")},
    )
    return frame[rng.permutation(frame.columns)].rename(columns=case), str(rng.choice([*",;\t|"]))


@pytest.mark.parametrize("seed", range(12))
def test_respelling_a_file_never_changes_a_prediction(folder, model, tmp_path, seed):
    rng = np.random.default_rng(seed)
    some = NEW[21:].query("code != 'V57'" if seed % 2 else "code == code")
    some = some.sample(rng.choice([1, 3, 60]), random_state=seed)
    frame, separator = respelt(some, rng)
    as_csv(frame, tmp_path / "rows", sep=separator)
    expected = model.predict_proba(some)[:, 0]
    np.testing.assert_allclose(model.predict_proba(frame)[:, 0], expected, 1e-4)
    lines, _ = predicted(folder / "model", tmp_path / "rows")
    np.testing.assert_allclose(lines.probability, expected, 1e-4)
    assert lines.prediction.tolist() == model.predict(some).tolist()


def test_a_spreadsheets_count_of_days_is_the_date(model):
    days = pd.to_datetime(NEW.born, dayfirst=True) - pd.Timestamp("1899-12-30")
    counted = model.decision_function(NEW.assign(born=days.dt.days))
    np.testing.assert_array_equal(counted, model.decision_function(NEW))


def test_a_row_alone_is_predicted_as_it_is_among_the_rest(model, tmp_path):
    """pandas then takes `children` and `code` for numbers, and an empty column for floats."""
    scores = model.decision_function(NEW)
    for chosen in (NEW.bill.isna(), NEW.plan == "None", NEW.children == "1", NEW.code == "038"):
        alone = as_csv(NEW[chosen][:1], tmp_path / "row")
        assert model.decision_function(alone) == pytest.approx(scores[chosen][0], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_respelling_the_training_file_gives_the_same_model(folder, tmp_path, seed):
    frame, separator = respelt(OLD, np.random.default_rng(seed))
    as_csv(frame, tmp_path / "old", sep=separator)
    own, clean = (
        saved_for(f / "old", "--C", "1")[1] for f in (tmp_path, copy_of(folder, tmp_path))
    )
    np.testing.assert_allclose(own.decision_function(NEW), clean.decision_function(NEW), atol=1e-3)


def copy_of(folder, tmp_path):
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy" / "old").write_bytes((folder / "old").read_bytes())
    return tmp_path / "copy"


def test_european_thousands_are_right_however_pandas_has_read_them(tmp_path):
    frame = OLD[["left"]].assign(
        income=[f"{value:,.0f}".replace(",", ".") for value in OLD.income],
        bill=OLD.bill.astype(str).str.replace(".", ","),
    )
    misread = as_csv(frame, tmp_path / "old", sep=";")
    _, model = saved_for(tmp_path / "old", "--linear")
    assert misread.income.max() < 10
    np.testing.assert_allclose(model.decision_function(misread), model.decision_function(OLD))


def test_a_value_just_below_the_training_ones_keeps_its_decimal_point():
    amounts = pd.DataFrame({"amount": [f"{x:.2f}" for x in np.geomspace(2, 5000, 200)]})
    prepared = (
        TablePreparation().fit(amounts).transform(pd.DataFrame({"amount": ["1.875", "1,875"]}))
    )
    assert prepared[:, 0].tolist() == [1.875, 1875]


def test_thousands_points_are_told_by_the_decimal_commas_beside_them():
    amounts = pd.DataFrame({"amount": [f"{x:.2f}" for x in np.geomspace(19, 8000, 200)]})
    later = pd.DataFrame({"amount": ["1.889,5", "2.962"]})
    assert TablePreparation().fit(amounts).transform(later)[:, 0].tolist() == [1889.5, 2962]


@pytest.mark.parametrize("later", [[900, 950], [900.0, 5000.5], [900.0, 0.1234]])
def test_numbers_that_cannot_be_misread_thousands_are_taken_as_they_are(later):
    amounts = [f"{x:.2f}".replace(".", ",") for x in np.geomspace(1200, 2e6, 200)]
    preparation = TablePreparation().fit(pd.DataFrame({"amount": amounts}))
    assert preparation.transform(pd.DataFrame({"amount": later}))[:, 0].tolist() == later


@pytest.mark.parametrize("codes", ["TFN", "NF", "YNT"])
def test_letters_that_are_not_one_pair_for_yes_and_no_stay_apart(codes):
    features = TablePreparation().fit_transform(pd.DataFrame({"code": [*codes] * 10}))
    assert len(np.unique(features, axis=0)) == len(codes)


def test_a_column_of_sets_is_left_out_and_an_empty_frame_is_refused():
    frame = pd.DataFrame({"x": X[:, 0], "tags": [{"a", each} for each in Y]})
    assert "'tags' holds neither" in TablePreparation().fit(frame).notes[0]
    with pytest.raises(DataError, match="no rows"):
        TablePreparation().fit(frame[:0])


def test_a_preparations_options_find_their_columns_or_are_refused():
    frame = pd.DataFrame({"id": range(200), "d": range(200), "Leak": Y, "ward": np.arange(200) % 9})
    prepared = TablePreparation(keep="id", exclude=["leak"], groups="Ward").prepare(frame, Y)
    uses = [column["use"] for column in prepared.preparation.columns_]
    assert uses == ["number", "left_out", "excluded", "groups"]
    for option in ({"keep": ["leek"]}, {"exclude": ["leek"]}, {"groups": "leek"}):
        with pytest.raises(DataError, match="No column is named 'leek'"):
            TablePreparation(**option).fit(frame)


def test_prepared_rows_bring_their_groups_and_a_pipeline_says_that_it_does_not():
    frame = pd.DataFrame({"x": X[:, 0], "code": range(200), "patient": np.arange(200) // 5})
    prepared = TablePreparation(keep=["code"]).prepare(frame, Y)
    model = RebalancedClassifier("linear").fit(prepared, Y)
    assert model.preparation_.get_feature_names_out().tolist() == ["x", "code"]
    assert model.summary_["majority"]["independent_rows"] < np.sum(Y == 0)
    assert len(model.predict(frame)) == 200
    with pytest.warns(ForecastWarning, match="'patient' gives the rows' groups"):
        TablePreparation(keep=["code"]).fit(frame, Y)


def test_numbered_columns_in_another_order_go_by_their_numbers():
    frame = pd.DataFrame(X[:, :3])
    preparation = TablePreparation().fit(frame[[2, 0, 1]])
    assert (preparation.transform(frame) == X[:, [2, 0, 1]]).all()
    assert (preparation.transform(X[:, :3]) == X[:, :3]).all()


def test_fit_file_refuses_an_option_as_the_client_does(folder):
    with pytest.raises(RequestRefused, match="Did you mean `recall`"):
        fit_file(folder / "old", label="left", recal=0.9)


def test_the_recommended_probability_parts_the_predictions(folder):
    lines, answer = predicted(folder / "model", folder / "new")
    flagged = lines.probability > answer["recommended"]["probability"]
    assert (flagged == (lines.prediction == "gone")).all()
    assert "whose probability exceeds" in run_predict(folder / "model", folder / "new").stdout
    assert "named 'lost'" in run_predict(folder / "model", folder / "new", "--label", "lost").stderr


def test_a_missing_column_is_named_and_the_last_output_is_kept(folder, model, tmp_path):
    with pytest.raises(DataError, match="needs 'bill'"):
        model.predict(NEW.drop(columns=["bill", "customerID"]))
    as_csv(NEW.drop(columns="bill"), tmp_path / "rows")
    (tmp_path / "out.csv").write_text("last week's")
    assert "needs 'bill'" in run_predict(folder / "model", tmp_path / "rows").stderr
    assert (tmp_path / "out.csv").read_text() == "last week's"


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("plan", "gold", "'plan' has a value that training did not have in 100%"),
        ("bill", "12 kg", "'12 kg' cannot be read as a number"),
        ("rate", None, "'rate' has no number in 100%"),
        ("remark", None, "'remark' has no text in 100%"),
        ("born", "soon", "'soon' cannot be read as a date"),
    ],
)
def test_cells_unlike_the_training_ones_get_a_warning(
    folder, model, tmp_path, column, value, words
):
    frame = as_csv(NEW[50:100].assign(**{column: value}), tmp_path / "rows")
    with pytest.warns(ForecastWarning) as caught:
        model.predict(frame)
    assert words in str(caught[0].message)
    assert words in predicted(folder / "model", tmp_path / "rows")[1]["warnings"][0]["message"]


@pytest.mark.parametrize("first", ["customerID", "bill", "plan"])
def test_rows_that_are_not_data_get_an_empty_line_and_count_for_nothing(folder, tmp_path, first):
    data = NEW[50:90].drop(columns=["left", "added since"]).set_index(first).reset_index()
    data.to_csv(tmp_path / "rows", index=False)
    clean, expected = predicted(folder / "model", tmp_path / "rows")
    units, total = {"bill": "EUR", "rate": "%", "income": "-"}, {"income": 9e5, first: "Total"}
    above, below = pd.DataFrame([units]), pd.DataFrame([{}, {name: name for name in data}, total])
    pd.concat([data[:0], above, data, below]).to_csv(tmp_path / "rows", index=False)
    lines, answer = predicted(folder / "model", tmp_path / "rows")
    assert lines.index[lines.prediction.isna()].tolist() == [0, 41, 42, 43]
    assert lines.dropna().to_numpy().tolist() == clean.to_numpy().tolist()
    assert answer["prevalence"] == expected["prevalence"]
    assert "4 in all, from line 2 on" in answer["warnings"][0]["message"]


def test_a_level_named_total_and_a_row_with_only_an_id_or_a_label_are_data(tmp_path):
    frame = OLD[["plan", "bill", "customerID", "left"]].replace({"plan": {"plus": "Total"}})
    frame.loc[:1, ["plan", "bill"]] = None
    frame.loc[0, "left"] = frame.loc[1, "customerID"] = None
    as_csv(frame, tmp_path / "rows")
    saved_for(tmp_path / "rows", "--C", "1")
    assert predicted(tmp_path / "model", tmp_path / "rows")[0].prediction.notna().all()


def test_a_warning_counts_the_cells_of_every_batch(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("tauwise.advice.predict.BATCH_VALUES", 250)
    as_csv(NEW[50:150].assign(bill="soon", rate=[None] * 20 + [4] * 80), tmp_path / "rows")
    unreadable, unusual, *_ = predicted(folder / "model", tmp_path / "rows")[1]["warnings"]
    assert "100 in all" in unreadable["message"]
    assert "'rate' has no number in 20%" in unusual["message"]


def test_a_setting_for_pandas_output_changes_no_prediction(model):
    with config_context(transform_output="pandas"):
        scores = model.decision_function(NEW[21:])
    np.testing.assert_array_equal(scores, model.decision_function(NEW[21:]))


RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 0], [90, 30, 80])
X = (RNG.normal(size=(200, 5)) + Y[:, None]).round(3)


@pytest.mark.parametrize("learner", ["logistic", "hinge", "squared_hinge", "square"])
def test_with_no_header_the_columns_go_by_position(tmp_path, learner):
    np.savetxt(tmp_path / "rows", np.c_[Y, X], "%g", ",")
    np.savetxt(tmp_path / "unlabelled", X, "%g", ",")
    _, model = saved_for(tmp_path / "rows", "--learner", learner, label="0")
    expected = model.predict(pd.read_csv(tmp_path / "rows", header=None))
    assert (expected == Y).mean() > 0.75
    assert (model.predict(pd.read_csv(tmp_path / "unlabelled", header=None)) == expected).all()
    for name in ("rows", "unlabelled"):
        assert (predicted(tmp_path / "model", tmp_path / name)[0].prediction == expected).all()


@pytest.mark.parametrize("as_array", [False, True])
def test_a_model_from_python_predicts_a_labelled_file_with_no_header(tmp_path, as_array):
    table = pd.DataFrame(np.c_[np.round(X + 4), Y].astype(int))  # some cells are the label's number
    table.to_csv(tmp_path / "rows", header=False, index=False)
    rows, y = (table.values[:, :5], Y) if as_array else (table.drop(columns=5), table[5])
    joblib.dump(model := RebalancedClassifier("linear").fit(rows, y), tmp_path / "model")
    result = run_predict(tmp_path / "model", tmp_path / "rows", *["--label", "5"] * as_array)
    assert "On the 200 labelled rows" in result.output
    assert (pd.read_csv(tmp_path / "out.csv").prediction == model.predict(rows)).all()


def test_a_cell_of_minus_one_is_not_the_heading_of_the_last_column(tmp_path):
    rows = np.c_[X, Y]
    rows[3, 1] = -1
    np.savetxt(tmp_path / "rows", rows, "%g", ",")
    dataset = advice_on(tmp_path / "rows", "--linear", label="-1")["dataset"]
    assert (dataset["n_minority"], dataset["n_majority"]) == (30, 170)


def test_the_matrix_of_an_npz_or_libsvm_file_is_taken_as_it_is(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, left=Y)
    dump_svmlight_file(X, Y, str(tmp_path / "b"), zero_based=False)
    dense = saved_for(tmp_path / "a.npz", "--C", "1")[1].predict(X)
    assert (predicted(tmp_path / "model", tmp_path / "a.npz")[0].prediction == dense).all()
    _, model = saved_for(tmp_path / "b", "--C", "1")
    assert (model.predict(load_svmlight_file(tmp_path / "b")[0]) == dense).all()
    assert (predicted(tmp_path / "model", tmp_path / "b")[0].prediction == dense).all()


def test_libsvm_columns_keep_their_numbers_when_the_first_or_the_last_is_empty(tmp_path):
    dump_svmlight_file(X, Y, str(tmp_path / "old"))
    dump_svmlight_file(later := X * [0, 1, 1, 1, 0], Y, str(tmp_path / "new"))
    expected = saved_for(tmp_path / "old", "--C", "1")[1].predict_proba(later)[:, 1]
    lines, _ = predicted(tmp_path / "model", tmp_path / "new")
    np.testing.assert_allclose(lines.probability, expected, 1e-4)


def test_frames_that_were_joined_are_read_as_one(model):
    texts = NEW[21:].astype({"bill": str})
    joined = pd.concat([texts[:100], texts[100:]])
    np.testing.assert_allclose(model.decision_function(joined), model.decision_function(NEW[21:]))


def test_a_model_of_the_users_own_predicts_a_file_too(tmp_path):
    frame = as_csv(pd.DataFrame(X).add_prefix("x").assign(left=Y), tmp_path / "rows")
    model = RebalancedClassifier(LogisticRegression()).fit(frame.drop(columns="left"), frame.left)
    joblib.dump(model, tmp_path / "model")
    lines, answer = predicted(tmp_path / "model", tmp_path / "rows")
    assert (lines.prediction == model.predict(frame.drop(columns="left"))).all()
    assert answer["measured"]["rows"] == 200
    as_csv(frame.assign(x0=np.nan), tmp_path / "gaps")
    assert "contains NaN" in run_predict(tmp_path / "model", tmp_path / "gaps").stderr


def test_coefficients_are_for_the_frames_columns_and_an_id_has_none():
    frame = pd.DataFrame(X).add_prefix("x").assign(id=range(200))
    model = RebalancedClassifier("linear").fit(frame, Y)
    assert model.coef_[0, -1] == 0
    scores = frame @ model.coef_[0] + model.intercept_
    np.testing.assert_allclose(scores, model.decision_function(frame))


def test_where_no_threshold_helps_one_label_is_always_given(tmp_path):
    frame = as_csv(pd.DataFrame(X).add_prefix("x").assign(left=Y), tmp_path / "rows")
    advice, model = saved_for(tmp_path / "rows", "--recall", "1")
    assert advice["recommended"]["threshold"]["always"] == "minority"
    assert model.predict(frame).all()


def test_names_and_labels_stay_text_in_the_recipe_and_in_a_spreadsheet(tmp_path):
    names = ["a'); raise SystemExit #", 'b"\\', "c\nd", "\\d", "`f1`"]
    labels = np.where(Y, "=cmd|' /C calc'!A0", " it's")
    frame = as_csv(pd.DataFrame(X, columns=names).assign(left=labels), tmp_path / "it's")
    advice, model = saved_for(tmp_path / "it's", "--exclude", names[0])
    assert (built_by(advice["model"]["recipe"]).predict(frame) == model.predict(frame)).all()
    assert set(model.predict(frame)) == set(frame.left)
    written = predicted(tmp_path / "model", tmp_path / "it's")[0].prediction
    assert set(written) == {"'=cmd|' /C calc'!A0", " it's"}


def test_150_classes_get_a_short_report_and_each_prediction_its_probability(tmp_path):
    y = np.repeat(np.arange(150), np.geomspace(12, 2, 150).round().astype(int))
    X = RNG.normal(size=(150, 12))[y] + 0.6 * RNG.normal(size=(len(y), 12))
    labels = np.char.add("intent ", y.astype(str))
    frame = as_csv(pd.DataFrame(X).add_prefix("x").assign(left=labels), tmp_path / "rows")
    options = "--C", "1", "--save", str(tmp_path / "model")
    report = command("advise", tmp_path / "rows", *options, label="left").stdout
    assert "140 more" in report
    assert report.count("\n") < 40
    model, lines = (
        joblib.load(tmp_path / "model"),
        predicted(tmp_path / "model", tmp_path / "rows")[0],
    )
    own = model.predict_proba(frame)[range(len(y)), model.decision_function(frame).argmax(axis=1)]
    np.testing.assert_allclose(lines.probability, own, 1e-4)
