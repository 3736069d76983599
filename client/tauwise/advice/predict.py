"""A saved model's predictions for a file, and what they show of how the model is faring."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from tauwise import DataError
from tauwise._typing import Array, Json
from tauwise._warnings import caveat
from tauwise.results.display import MEASURES, as_text, percent
from tauwise.sklearn import RebalancedClassifier
from tauwise.tables.faults import LINE, Findings, place_of
from tauwise.tables.formats import read_sheets
from tauwise.tables.labels import label_key, spelt
from tauwise.tables.limits import BATCH_VALUES, NO_LIMITS
from tauwise.tables.names import find, matches, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.preparation import SparsePreparation
from tauwise.tables.remarks import remarks_among
from tauwise.tables.sheet import Source, unreadable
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
    findings, decisions, outcomes, skipped = Findings(), [], [], list[str]()
    out.write("prediction,probability\n")
    for frame, matrix, truth in _batches(model, path, options):
        remarks = remarks_among(frame, model.preparation_) & (truth < 0)
        skipped += [place_of(frame.index, row).lower() for row in np.flatnonzero(remarks)]
        lines = pd.DataFrame({"prediction": None, "probability": np.nan}, range(len(frame)))
        if not remarks.all():
            X = frame[~remarks] if remarks.any() else frame
            scores = _scores(model, X if matrix is None else matrix, findings)
            decisions.append(scores + model._shift)
            chosen = np.searchsorted(model.classes_, model._predictions(decisions[-1]))
            of_class = _positive(model) if scores.ndim == 1 else chosen
            probability = model._probabilities(scores)[np.arange(len(chosen)), of_class]
            lines.loc[~remarks, "prediction"] = cells[chosen]
            lines.loc[~remarks, "probability"] = probability
            outcomes.append(np.array([truth[~remarks], chosen], np.int32))
        lines.to_csv(out, header=False, index=False, float_format="%.6g", lineterminator="\n")
    if not decisions:
        raise unreadable("The file has column names but no rows.")
    answer: Json = model.monitor_scores(np.concatenate(decisions))
    skips = [caveat("rows_not_predicted", count=len(skipped), first=row) for row in skipped[:1]]
    answer["warnings"] = [*findings.warnings, *skips, *answer["warnings"]]
    measured = _measured(model, *np.hstack(outcomes))
    answer.update(measured=measured, forecast=measured and dict(model.forecast_.expected))
    if (value := answer["recommended"].get("threshold", {}).get("value")) is not None:
        probabilities = model._probabilities(np.array([value]))[0]
        answer["recommended"]["probability"] = probabilities[_positive(model)].item()
    return answer


def _batches(model: Any, path: Path, options: FileOptions) -> Iterator[tuple[Any, Any, Array]]:
    """The cells, a LIBSVM file's matrix, and each row's true class, or −1 if that is not known."""
    columns = [*getattr(model, "feature_names_in_", ())]
    label = options.label or ("" if model.label_name_ is None else str(model.label_name_))
    classes = {label_key(str(each)): place for place, each in enumerate(model.classes_.tolist())}
    # With no other name to look for, a label's position would be found in a row of numbers.
    expected = [*columns, label] if label and (columns or not label.isdecimal()) else columns
    reading = FileOptions(encoding=options.encoding)
    for sheet in read_sheets(Source(path, reading, NO_LIMITS, expected, BATCH_VALUES)):
        by_position = sheet.names == [*map(str, range(len(columns)))]
        names = columns if by_position else told_apart(sheet.names)
        frame, truth = sheet.cells.set_axis(names, axis=1), np.full(len(sheet.cells), -1)
        found = find(label, names, "label") if options.label else matches(label, names)
        if (matrix := sheet.sparse) is not None:
            # A file whose column 0 is empty looks numbered from 1, so the training file decides.
            own, found = SparsePreparation.first_index_of(matrix), [0]
            matrix = matrix[:, getattr(model.preparation_, "first_index", own) :]
        if found:
            codes, texts = pd.factorize(spelt(frame.pop(names[found[0]])))
            truth = np.array([classes.get(label_key(text), -1) for text in texts], int)[codes]
        yield frame, matrix, truth


def _scores(model: Any, X: Any, findings: Findings) -> Any:
    if model.preparation_:
        X = model.preparation_.features_of(X, findings)
    elif isinstance(X, pd.DataFrame):  # an estimator of the user's own takes what pandas would read
        columns = [*getattr(model, "feature_names_in_", ())]
        if missing := [name for name in columns if name not in X]:
            raise DataError("missing_column", "file", f"The file has no column {missing[0]!r}.")
        for name, cells in X.select_dtypes(str).items() if X.index.name == LINE else ():
            X[name] = cells if (numbers := numbers_in(cells)) is None else numbers
        X = X[columns] if columns else X.to_numpy()
    try:
        return model._scores_of(X)
    except ValueError as error:
        cause = str(error).partition("\n")[0]
        raise unreadable(f"The model's estimator cannot take these rows. {cause}") from None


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
        flagged = chosen == (positive := _positive(model))
        found |= {
            "recall": 1 - errors[positive],
            "false_positive_rate": errors[1 - positive],
            "precision": (truth[flagged] == positive).mean() if flagged.any() else None,
            "flag_rate": flagged.mean(),
        }
    return {"rows": len(truth)} | {name: value and float(value) for name, value in found.items()}


def report(answer: Json) -> str:
    """The output of `tauwise predict`."""
    if not (measured := answer["measured"]):
        return str(answer)
    lines = [[f"On the {measured['rows']:,} labelled rows", "Measured", "Forecast (90% interval)"]]
    for name in filter(measured.__contains__, MEASURES):
        value = percent({"value": measured[name], "low": None})
        lines.append([MEASURES[name], value, percent(answer["forecast"][name])])
    return f"{answer}\n\n{as_text(lines)}"
