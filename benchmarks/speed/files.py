"""Reading tables and advising on them, in a process that has its libraries loaded."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tauwise
from benchmarks.speed import inputs
from benchmarks.speed.table import ROUNDS, Timing, baseline, costs, cpu_times, faster
from tauwise.advice.fit_file import fit_file
from tauwise.advice.predict import predict_file
from tauwise.tables.options import FileOptions
from tauwise.tables.table import read_table

Reader = Callable[[Path], Any]


def tables() -> None:
    service = tauwise.InProcess()
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        for name, frame in {"2,000 × 500": _numbers(), "30,000 × 20, mixed": _mixed()}.items():
            frame.to_csv(path, index=False, float_format="%.6g")
            model = fit_file(path, label="y")
            timings = _timed(
                path,
                pandas=_read_csv,
                reading=partial(read_table, options=FileOptions(label="y")),
                rival=_tuned_threshold,
                linear=partial(service.advise, label="y", linear=True),
                default=partial(service.advise, label="y"),
                predict=partial(_predict, model),
            )
            baseline(f"pandas.read_csv, {name}", timings["pandas"])
            costs("tauwise's reading of it", timings["reading"], timings["pandas"])
            costs("predicting each row of it", timings["predict"], timings["pandas"])
            baseline("pandas and TunedThresholdClassifierCV", timings["rival"])
            faster("InProcess().advise, linear", timings["linear"], timings["rival"], 1)
            costs("the same with the default model", timings["default"], timings["rival"])


def _predict(model: Any, path: Path) -> object:
    return predict_file(model, path, FileOptions(), io.StringIO())


def _timed(path: Path, **jobs: Reader) -> dict[str, Timing]:
    seconds = cpu_times({name: (job, [path] * ROUNDS) for name, job in jobs.items()})
    return {name: Timing.of(times) for name, times in seconds.items()}


def _numbers() -> Any:
    X, y = inputs.features(2000, 500, 100)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def _mixed() -> Any:
    """Half of the columns are categories, and one has gaps."""
    X, y = inputs.features(30_000, 20, 1500)
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[10:]:
        frame[name] = pd.qcut(frame[name], 5, labels=[f"level {k}" for k in "abcde"])
    frame.loc[::20, "x0"] = np.nan
    return frame.assign(y=y)


def _read_csv(path: Path) -> Any:
    # Given a path, pandas parses on other threads, whose time would not be counted.
    with path.open() as file:
        return pd.read_csv(file)


def _tuned_threshold(path: Path) -> object:
    table = _read_csv(path)
    y, model = table.pop("y"), LogisticRegression()
    if len(table.select_dtypes("number").columns) < len(table.columns):
        prepared = make_column_transformer(
            (OneHotEncoder(), make_column_selector(dtype_exclude="number")),
            remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
        )
        table = prepared.fit_transform(table)
    return TunedThresholdClassifierCV(model).fit(table, y)
