"""The model that `tauwise advise --save` writes for public tables, beside a careful pipeline.

Each draw splits a file's lines, unchanged, into up to 1,500 rows (and at most two thirds) to advise
on and the rest to test on. The careful pipeline leaves out the ids, fills gaps with the median,
encodes categories one-hot, scales, and fits LogisticRegressionCV with balanced weights. Figures are
balanced errors in points; "covered" is the share of draws whose test error is in the 90% interval.
That interval is for the error on all new rows, and a small test set strays from it too, so
"allowing" widens it by the test set's own sampling error.
"""

import argparse
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.io import arff
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_file
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tauwise
from tauwise.advice.advise import advise
from tauwise.tables.options import AdviceOptions

MOST_ROWS = 1500
_Z_90 = 1.645


class Published(NamedTuple):
    label: str | int
    """A position if the file has no header."""
    ids: tuple[str, ...] = ()
    separator: str = ","
    subject: str | None = None
    """A pattern for the part of a line that names its subject. Subjects are not split."""


FILES = {
    "Telco-Customer-Churn.csv": Published("Churn", ("customerID",)),
    "healthcare-dataset-stroke-data.csv": Published("stroke", ("id",)),
    "bank-original.csv": Published("y", separator=";"),
    "wisc_bc_data.csv": Published("diagnosis", ("id",)),
    "pima-indians-diabetes.csv": Published(8),
    "oil-spill.csv": Published(49),
    "mammography.csv": Published(6),
    "parkinsons.data": Published("status", ("name",), subject=r"(S\d+)_"),
    "Default.xlsx": Published("default", ("Unnamed: 0",)),
    "Heart.csv": Published("AHD", ("Unnamed: 0",)),
    "heart_scale": Published("label"),
    "ai4i2020.csv": Published("Machine_failure", ("UDI", "Product ID")),
    "heart_failure_clinical_records_dataset.csv": Published("DEATH_EVENT"),
    "diabetes.arff": Published("class"),
}


def split(path: Path, file: Published, folder: Path, seed: int) -> tuple[Path, Path]:
    """The files to advise on and to test on."""
    old, new = folder / f"old-{path.name}", folder / f"new-{path.name}"
    if path.suffix == ".xlsx":
        frame = pd.read_excel(path, engine="calamine")
        chosen = _chosen(np.arange(len(frame)), seed)
        frame[chosen].to_excel(old, index=False)
        frame[~chosen].to_csv(new := new.with_suffix(".csv"), index=False)
        return old, new
    lines = pd.Series([line for line in path.read_text("utf-8").splitlines() if line.strip()])
    above = int(isinstance(file.label, str) and bool(path.suffix))
    if path.suffix == ".arff":
        above = lines.str.lower().str.startswith("@data").argmax() + 1
    rows = lines[above:]
    units = rows.str.extract(file.subject)[0] if file.subject else rows.index
    chosen = _chosen(pd.factorize(units)[0], seed)
    for part, kept in ((old, chosen), (new, ~chosen)):
        part.write_text("\n".join([*lines[:above], *rows[kept], ""]), "utf-8")
    return old, new


def _chosen(units: NDArray[np.intp], seed: int) -> NDArray[np.bool_]:
    count = units.max() + 1
    return np.asarray(
        np.random.default_rng(seed).permutation(count)[units] < min(MOST_ROWS, count * 2 // 3)
    )


def as_a_user_reads(path: Path, file: Published) -> tuple[Any, Any]:
    if not path.suffix:
        matrix, labels = load_svmlight_file(path)
        return matrix.toarray(), labels.astype(int)
    if path.suffix == ".arff":
        frame = pd.DataFrame(arff.loadarff(path)[0])
    elif path.suffix == ".xlsx":
        frame = pd.read_excel(path, engine="calamine")
    else:
        frame = pd.read_csv(
            path, sep=file.separator, header=0 if isinstance(file.label, str) else None
        )
    return frame, frame[file.label].astype(str)


def careful_predictions(old: Any, labels: Any, new: Any, file: Published) -> Any:
    both = pd.concat([pd.DataFrame(old), pd.DataFrame(new)], ignore_index=True)
    both = both.drop(columns=[file.label, *file.ids], errors="ignore").rename(columns=str)
    numbers = both.apply(pd.to_numeric, errors="coerce")
    numeric = both.columns[numbers.notna().mean() > 0.5]
    words = both.columns.difference(numeric)
    both = pd.concat([numbers[numeric], both[words].astype(str)], axis="columns")
    model = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
        ),
        LogisticRegressionCV(class_weight="balanced", scoring="balanced_accuracy", max_iter=1000),
    )
    classes, codes = np.unique(labels, return_inverse=True)
    return classes[model.fit(both[: len(labels)], codes).predict(both[len(labels) :])]


def error(labels: Any, predicted: Any) -> float:
    truth, said = (np.asarray(values).astype(str) for values in (labels, predicted))
    return float(100 * (1 - balanced_accuracy_score(truth, said)))


def trial(path: Path, file: Published, seed: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        old, new = split(path, file, Path(folder), seed)
        advised = advise(old, AdviceOptions(label=str(file.label)), tauwise.InProcess())
        (X, y), (X_new, y_new) = as_a_user_reads(old, file), as_a_user_reads(new, file)
    forecast = advised.advice["recommended"]["threshold"]["errors"]
    predicted = advised.model.predict(X_new)
    saved, centre = error(y_new, predicted), forecast["balanced"]
    wrong = pd.Series(predicted.astype(str) != np.asarray(y_new).astype(str))
    noise = _Z_90 * np.linalg.norm(wrong.groupby(np.asarray(y_new)).sem()) / 2
    low, high = forecast["interval"]["balanced"]
    return {
        "file": path.name,
        "saved": saved,
        "careful": error(y_new, careful_predictions(X, y, X_new, file)),
        "forecast": 100 * centre,
        "covered": low <= saved / 100 <= high,
        "allowing": -np.hypot(centre - low, noise)
        <= saved / 100 - centre
        <= np.hypot(high - centre, noise),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the files in FILES, as they are published")
    parser.add_argument("--draws", type=int, default=20)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds = range(options.draws)
    trials = pd.DataFrame(
        trial(options.folder / name, file, seed) for name, file in FILES.items() for seed in seeds
    )
    by_file = trials.groupby("file", sort=False).mean()
    by_file.loc["mean"] = by_file.mean()
    print(by_file.round(2).to_string())
    gaps = (trials.saved - trials.careful).groupby(trials.file)
    spread = np.sqrt((gaps.sem() ** 2).sum()) / len(FILES)
    print(f"saved − careful: {gaps.mean().mean():+.2f} ± {spread:.2f}")


if __name__ == "__main__":
    main()
