"""From a table's cells to its features, by parts of scikit-learn and pandas alone, so that a saved
model loads without tauwise.

The steps take the file as `pandas.read_csv` or `read_excel` gives it. Those decide a column's type
by the rows at hand, so each step first brings its cells to one form.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from tauwise.tables.columns import Column
from tauwise.tables.table import Table

_MOST_CATEGORIES = _MOST_WORDS = 1000
_LEVELS_FOR_SPARSE = 300
# These share their steps. The others' steps take one column, as a series.
_AS_FRAME = ("number", "category")
# That a cell is empty can tell the class, but a flag with a few rows is only noise.
_FEWEST_GAPS_TO_FLAG = 10
# Padding; the ".0" that an empty cell gives to whole numbers; what may be read as no value.
_NOT_OF_THE_CATEGORY = r"(?i)^\s*(\?|n/?a|nan|null|none)\s*$|^\s+|(\.0)?\s*$"
_PARTS_OF_A_DATE = attrgetter("year", "day_of_year", "day_of_week", "hour")


def preparation(table: Table, standardize: bool) -> list[Any]:
    """The unfitted steps of a pipeline."""
    if table.is_sparse:
        excluded = [int(column.name) for column in table.columns if column.use == "excluded"]
        dropping = make_column_transformer(("drop", excluded), remainder="passthrough")
        return [dropping] * bool(excluded) + [StandardScaler(with_mean=False)] * standardize

    alike: dict[object, list[Column]] = {}
    for column in table.features:
        key = (column.use, column.spelling) if column.use in _AS_FRAME else column.name
        alike.setdefault(key, []).append(column)
    parts = []
    for columns in alike.values():
        use, names = columns[0].use, [column.name for column in columns]
        steps = _STEPS[use](columns)
        if standardize and use in ("number", "date", "list"):
            steps.append(StandardScaler())
        parts.append((make_pipeline(*steps), names if use in _AS_FRAME else names[0]))
    by_column = make_column_transformer(*parts, sparse_threshold=_sparse_threshold(table))
    return [*_naming(table), by_column]


def _naming(table: Table) -> list[Any]:
    """Steps that give the columns the names that they have here."""
    as_text = _step(pd.DataFrame.rename, columns=str)
    if table.by_position:
        return [_step(pd.DataFrame), as_text]
    numbered = any(column.name[:1].isdigit() for column in table.columns)
    return [as_text] * numbered + [_step(pd.DataFrame.rename, columns=str.strip)]


def _sparse_threshold(table: Table) -> float:
    """A sparse matrix is slower to fit, and worth it only for words or very many categories."""
    levels = sum(np.asarray(c.values).max() for c in table.features if c.use == "category")
    has_words = any(column.use == "text" for column in table.features)
    return 0.3 if has_words or levels > _LEVELS_FOR_SPARSE else 0


def _step(function: Callable[..., Any], **arguments: Any) -> Any:
    return FunctionTransformer(function, kw_args=arguments or None)


def _numbers(columns: list[Column]) -> list[Any]:
    spelling = dict(columns[0].spelling)
    respelling = [
        _step(pd.DataFrame.astype, dtype="object"),
        _step(pd.DataFrame.replace, regex=spelling),
    ]
    flag_gaps = any(column.missing >= _FEWEST_GAPS_TO_FLAG for column in columns)
    return [
        *(respelling if spelling else []),
        _step(pd.DataFrame.apply, func=pd.to_numeric, errors="coerce"),
        SimpleImputer(strategy="median", add_indicator=flag_gaps),
    ]


def _categories(columns: list[Column]) -> list[Any]:
    variants = dict(columns[0].spelling)
    tidying = [
        _step(pd.DataFrame.fillna, value=""),
        _step(pd.DataFrame.replace, regex=_NOT_OF_THE_CATEGORY, value=""),
    ]
    return [
        _step(pd.DataFrame.astype, dtype="str"),
        *(tidying if any(column.untidy for column in columns) else []),
        *([_step(pd.DataFrame.replace, to_replace=variants)] if variants else []),
        OneHotEncoder(handle_unknown="ignore", max_categories=_MOST_CATEGORIES),
    ]


def _dates(columns: list[Column]) -> list[Any]:
    return [
        _step(pd.Series.astype, dtype="str"),
        _step(
            pd.to_datetime, format="mixed", dayfirst=columns[0].day_first, errors="coerce", utc=True
        ),
        _step(pd.DatetimeIndex),
        _step(_PARTS_OF_A_DATE),
        _step(np.column_stack),
        SimpleImputer(strategy="median"),
    ]


def _words(columns: list[Column]) -> list[Any]:
    return [
        _step(pd.Series.astype, dtype="str"),
        _step(pd.Series.fillna, value=""),
        TfidfVectorizer(min_df=2, max_features=_MOST_WORDS, sublinear_tf=True),
    ]


def _lists(columns: list[Column]) -> list[Any]:
    return [_step(np.stack)]


_STEPS: dict[str, Callable[[list[Column]], list[Any]]] = {
    "number": _numbers,
    "category": _categories,
    "date": _dates,
    "text": _words,
    "list": _lists,
}
