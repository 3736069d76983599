"""The saved pipeline takes a file as pandas reads it, and the printed recipe builds the same."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from tests.support.tables import advice_on, command, customers

pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::DeprecationWarning:pandas.io.excel._calamine"
)

OLD, NEW = customers(400), customers(1500, seed=1)
NEW.loc[:20, "plan"] = "never seen"
NEW["added since"] = 1


def saved_for(file, *options, label="left"):
    advice = advice_on(file, "--save", str(file.with_name("model")), *options, label=label)
    return advice, joblib.load(file.with_name("model"))


def built_by(recipe, X, y):
    names = {"X": X, "y": y}
    exec(recipe, names)
    return names["model"]


def as_csv(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return pd.read_csv(path, sep=options.get("sep", ","))


def padded(frame, path):
    path.write_text(frame.to_csv(index=False, na_rep="?").replace(",", ", "))
    return pd.read_csv(path)


def as_workbook(frame, path):
    dated = frame.assign(joined=pd.to_datetime(frame.joined, dayfirst=True))
    with path.open("wb") as file:
        dated.to_excel(file, index=False, engine="openpyxl")
    return pd.read_excel(path, engine="openpyxl")


def as_parquet(frame, path):
    frame.astype({"plan": "category"}).to_parquet(path)
    return pd.read_parquet(path)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    as_csv(OLD, folder / "old")
    advice, model = saved_for(folder / "old")
    return folder, advice, model.predict(as_csv(NEW, folder / "new"))


def test_the_saved_model_errs_as_forecast_on_rows_with_unseen_categories(clean):
    _, advice, predicted = clean
    error = (predicted != NEW.left).groupby(NEW.left).mean().mean()
    low, high = advice["recommended"]["threshold"]["errors"]["interval"]["balanced"]
    assert low < error < high < 0.25


def test_the_recipe_as_printed_gives_the_same_predictions(clean):
    folder, advice, predicted = clean
    printed = command("advise", folder / "old", label="left").stdout.partition("takes them:\n")[2]
    assert printed.strip() == advice["model"]["recipe"]
    old = pd.read_csv(folder / "old")
    model = built_by(printed, old, old.left)
    assert (model.predict(pd.read_csv(folder / "new").drop(columns="left")) == predicted).all()


def test_a_row_alone_is_predicted_as_it_is_among_the_rest(clean):
    """pandas then takes `children` for numbers, and an empty column for floats."""
    folder, _, predicted = clean
    model = joblib.load(folder / "model")
    rows = [NEW.bill.isna().idxmax(), (NEW.plan == "None").idxmax(), (NEW.children == "1").idxmax()]
    scores = model.decision_function(pd.read_csv(folder / "new"))
    for row in rows:
        alone = as_csv(NEW[row : row + 1], folder / "row")
        assert model.decision_function(alone) == pytest.approx(scores[row])
        assert model.predict(alone) == predicted[row]


def test_it_loads_without_tauwise(clean):
    assert b"tauwise" not in (clean[0] / "model").read_bytes()


@pytest.mark.parametrize(
    "save", [padded, lambda *a: as_csv(*a, sep=";", decimal=","), as_workbook, as_parquet]
)
def test_any_way_of_saving_gives_the_same_predictions(clean, tmp_path, save):
    save(OLD, tmp_path / "old")
    _, model = saved_for(tmp_path / "old")
    assert (model.predict(save(NEW[:300], tmp_path / "new")) == clean[2][:300]).all()


RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 0], [90, 30, 80])
X = (RNG.normal(size=(200, 5)) + Y[:, None]).round(3)


@pytest.mark.parametrize("learner", ["logistic", "hinge", "squared_hinge", "square"])
def test_with_no_header_the_columns_go_by_position(tmp_path, learner):
    np.savetxt(tmp_path / "rows", np.c_[Y, X], "%g", ",")
    advice, model = saved_for(tmp_path / "rows", "--learner", learner, label="0")
    frame = pd.read_csv(tmp_path / "rows", header=None)
    predicted = model.predict(frame.drop(columns=0))
    assert advice["dataset"]["n_minority"] + advice["dataset"]["n_majority"] == 200
    assert (predicted == Y).mean() > 0.75
    assert (built_by(advice["model"]["recipe"], frame, Y).predict(frame) == predicted).all()


def test_the_matrix_of_an_npz_or_libsvm_file_is_taken_as_it_is(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, left=Y)
    dump_svmlight_file(X, Y, str(tmp_path / "b"), zero_based=False)
    dense = saved_for(tmp_path / "a.npz", "--C", "1")[1].predict(X)
    advice, model = saved_for(tmp_path / "b", "--C", "1")
    matrix = load_svmlight_file(tmp_path / "b")[0]
    assert (model.predict(matrix) == dense).all()
    assert (built_by(advice["model"]["recipe"], matrix, Y).predict(matrix) == dense).all()


def test_where_no_threshold_helps_one_label_is_always_given(tmp_path):
    as_csv(pd.DataFrame(X).add_prefix("x").assign(left=Y), tmp_path / "rows")
    advice, model = saved_for(tmp_path / "rows", "--recall", "1")
    frame = pd.read_csv(tmp_path / "rows")
    assert advice["recommended"]["threshold"]["always"] == "minority"
    assert model.predict(frame).all()
    assert built_by(advice["model"]["recipe"], frame, Y).predict(frame).all()


def test_names_and_labels_stay_text_in_the_recipe(tmp_path):
    names = ["a'); raise SystemExit #", 'b"\\', "c\nd", "\\d", "`f1`"]
    labels = np.where(Y, "x', 1/0, '", "it's")
    frame = as_csv(pd.DataFrame(X, columns=names).assign(c="k", left=labels), tmp_path / "rows")
    _, model = saved_for(tmp_path / "rows")
    printed = command("advise", tmp_path / "rows", label="left").stdout.partition("takes them:\n")[
        2
    ]
    assert (built_by(printed, frame, labels).predict(frame) == model.predict(frame)).all()


def test_150_classes_get_a_short_report_and_a_recipe_with_their_shifts(tmp_path):
    y = np.repeat(np.arange(150), np.geomspace(12, 2, 150).round().astype(int))
    X = RNG.normal(size=(150, 12))[y] + 0.6 * RNG.normal(size=(len(y), 12))
    labels = np.char.add("intent ", y.astype(str))
    frame = as_csv(pd.DataFrame(X).add_prefix("x").assign(left=labels), tmp_path / "rows")
    _, model = saved_for(tmp_path / "rows", "--C", "1")
    report = command("advise", tmp_path / "rows", "--C", "1", label="left").stdout
    words, _, code = report.partition("takes them:\n")
    assert "140 more" in words
    assert words.count("\n") < 35
    assert (built_by(code, frame, labels).predict(frame) == model.predict(frame)).all()


def test_yes_and_no_beside_numbers_get_a_recipe_that_reads_them(tmp_path):
    frame = as_csv(OLD[["renews", "left"]].assign(x=RNG.normal(size=400)), tmp_path / "rows")
    printed = command("advise", tmp_path / "rows", label="left").stdout.partition("takes them:\n")[
        2
    ]
    predicted = built_by(printed, frame, frame.left).predict(frame)
    assert (predicted == saved_for(tmp_path / "rows")[1].predict(frame)).all()


def test_numbers_that_the_caller_has_already_parsed_are_not_respelt(tmp_path):
    amounts = (1500 + 900 * X[:, 0]).round(1)
    written = [f"{amount:,}".translate(str.maketrans(",.", ".,")) for amount in amounts]
    frame = as_csv(pd.DataFrame({"amount": written, "left": Y}), tmp_path / "rows", sep=";")
    _, model = saved_for(tmp_path / "rows")
    assert (model.predict(frame.assign(amount=amounts)) == model.predict(frame)).all()
