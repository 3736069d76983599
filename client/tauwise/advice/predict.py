"""A saved model's predictions for a file, and what they show of how the model is faring."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from scipy import sparse

from tauwise import DataError
from tauwise._typing import Array, Json
from tauwise.results.display import MEASURES, as_text, percent
from tauwise.sklearn import RebalancedClassifier
from tauwise.tables.faults import Findings
from tauwise.tables.formats import read_batches
from tauwise.tables.labels import label_key, spelt
from tauwise.tables.limits import NO_LIMITS
from tauwise.tables.names import find, matches, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, unreadable
from tauwise.tables.spelling import numbers_in

# A spreadsheet runs a cell that begins with one of these.
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def predict_file(model: Any, path: Path, options: FileOptions, out: TextIO) -> Json:
    """Writes each row's prediction and probability. Gives the answer of /v1/monitor for the rows,
    with the `measured` errors and their `forecast` if the file has labels."""
    if not isinstance(model, RebalancedClassifier) or model._has_many_labels:
        message = (
            "The model is not a RebalancedClassifier of one label. If an earlier release saved it, "
            "call its `predict` from Python, or save it anew with `tauwise advise`."
        )
        raise DataError("unsupported_estimator", "model", message)
    cells = np.array([_as_text(label) for label in model.classes_.tolist()], dtype=object)
    findings, decisions, truths = Findings(), [], []
    out.write("prediction,probability\n")
    for features, truth in _batches(model, path, options, findings):
        try:
            scores = model._scores_of(features)
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise unreadable(f"The model's estimator cannot take these rows. {cause}") from None
        decisions.append(scores + model._shift)
        chosen = np.searchsorted(model.classes_, model._predictions(decisions[-1]))
        of_class = _positive(model) if scores.ndim == 1 else chosen
        probability = model._probabilities(scores)[np.arange(len(chosen)), of_class]
        lines = pd.DataFrame({"prediction": cells[chosen], "probability": probability})
        lines.to_csv(out, header=False, index=False, float_format="%.6g", lineterminator="\n")
        truths.append(np.array([truth, chosen], np.int32))
    if not decisions:
        raise unreadable("The file has column names but no rows.")
    answer: Json = model.monitor_scores(np.concatenate(decisions))
    by_column = {each["message"].partition(",")[0]: each for each in reversed(findings.warnings)}
    answer["warnings"] = [*reversed(by_column.values()), *answer["warnings"]]
    measured = _measured(model, *np.hstack(truths))
    answer.update(measured=measured, forecast=measured and dict(model.forecast_.expected))
    if (value := answer["recommended"].get("threshold", {}).get("value")) is not None:
        answer["recommended"]["probability"] = model._probabilities(np.array([value]))[
            0, _positive(model)
        ].item()
    return answer


def _batches(
    model: Any, path: Path, options: FileOptions, findings: Findings
) -> Iterator[tuple[Any, Array]]:
    """Features, and each row's true class, which is −1 if it is not known."""
    columns, label = [*getattr(model, "feature_names_in_", ())], options.label or model.label_name_
    classes = {label_key(str(each)): place for place, each in enumerate(model.classes_.tolist())}
    for sheet in read_batches(path, options, NO_LIMITS, [*columns, *filter(None, [label])]):
        if sheet.cells.empty:
            continue
        names = columns if sheet.by_position and len(sheet.names) == len(columns) else sheet.names
        frame, truth = (
            sheet.cells.set_axis(told_apart(names), axis=1),
            np.full(len(sheet.cells), -1),
        )
        found = (
            find(label, list(frame), "label") if options.label else matches(str(label), list(frame))
        )
        if found := [0] if sheet.sparse is not None else found:
            codes, texts = pd.factorize(spelt(frame.pop(frame.columns[found[0]])))
            truth = np.array([classes.get(label_key(text), -1) for text in texts])[codes]
        findings.place, prepared, X = sheet.place, model.preparation_, frame
        if sheet.sparse is not None:  # a file whose column 0 is empty looks numbered from 1
            X = sparse.hstack(
                [sparse.csr_matrix((len(frame), sheet.first_index)), sheet.sparse], "csr"
            )
            X = X[:, getattr(prepared, "first_index", sheet.first_index) :]
        yield prepared.features_of(X, findings) if prepared else _typed(X, sheet, columns), truth


def _typed(X: Any, sheet: Sheet, columns: list[str]) -> Any:
    """For an estimator of the user's own, which takes the table as pandas would read it."""
    if missing := [name for name in columns if name not in X]:
        raise DataError("missing_column", "file", f"The file has no column {missing[0]!r}.")
    if sheet.delimiter:
        for name, cells in X.items():
            X[name] = cells if (numbers := numbers_in(cells)) is None else numbers
    return X[columns] if columns else X if sheet.sparse is not None else X.to_numpy()


def _as_text(label: Any) -> Any:
    is_formula = isinstance(label, str) and label.lstrip(" ").startswith(_FORMULA_SIGNS)
    return f"'{label}" if is_formula else label


def _positive(model: Any) -> int:
    is_minority = model.forecast_["objective"]["positive"] == "minority"
    return int((model.classes_[1] == model.minority_class_) == is_minority)


def _measured(model: Any, truth: Array, chosen: Array) -> Json | None:
    truth, chosen = truth[truth >= 0], chosen[truth >= 0]
    if len(np.unique(truth)) < 2:
        return None
    errors = pd.Series(truth != chosen).groupby(truth).mean()
    found = {"balanced_error": errors.mean()}
    if len(model.classes_) == 2:
        positive = _positive(model)
        flagged = chosen == positive
        found |= {
            "recall": 1 - errors[positive],
            "false_positive_rate": errors[1 - positive],
            "precision": (truth[flagged] == positive).mean() if flagged.any() else None,
            "flag_rate": flagged.mean(),
        }
    return {"rows": len(truth)} | {name: value and float(value) for name, value in found.items()}


def report(answer: Json) -> str:
    """The output of `tauwise predict`."""
    text = str(answer)
    if (probability := answer["recommended"].get("probability")) is not None:
        # The file has probabilities, and not the scores that the monitor speaks of.
        rule = f"Recommended now: flag the rows whose probability exceeds {probability:.4g}."
        text = re.sub("(?m)^Recommended now: .*", rule, text)
    if not (measured := answer["measured"]):
        return text
    lines = [[f"On the {measured['rows']:,} labelled rows", "Measured", "Forecast (90% interval)"]]
    for name, title in MEASURES.items():
        if name in measured:
            value = percent({"value": measured[name], "low": None})
            lines.append([title, value, percent(answer["forecast"][name])])
    return f"{text}\n\n{as_text(lines)}"
