"""A scikit-learn estimator as the Python that builds it. Its `repr` will not do, as that shortens
long lists and shows functions by their address."""

import inspect
import math
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline

WIDTH = 88

_INDENT = "    "
_NAMESPACES = {"str": str, "pd": pd, "pd.DataFrame": pd.DataFrame, "pd.Series": pd.Series, "np": np}
_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd"}
# A pipeline reads better with its parts unnamed, and a wrapper with what it wraps first.
_POSITIONAL = ("estimator", "func")


@dataclass
class _Brackets:
    opening: str
    parts: list["_Brackets | str"]
    closing: str

    def __str__(self) -> str:
        return f"{self.opening}{', '.join(map(str, self.parts))}{self.closing}"


class Source:
    """Writes expressions, and keeps the imports that they need."""

    def __init__(self, instead: Mapping[str, str] | None = None) -> None:
        """`instead` has the text to put for a keyword argument of that name."""
        self._instead = instead or {}
        self._modules: set[str] = set()
        self._names: defaultdict[str, set[str]] = defaultdict(set)

    def imports(self) -> list[str]:
        named = (f"from {m} import {', '.join(sorted(n))}" for m, n in sorted(self._names.items()))
        return [*sorted(self._modules), *named]

    def line(self, value: Any) -> str:
        return str(self._written(value))

    def assignment(self, name: str, value: Any) -> list[str]:
        return _lines(_after(f"{name} = ", self._written(value)), "")

    def _written(self, value: Any) -> _Brackets | str:
        if isinstance(value, Pipeline):
            return self._call(make_pipeline, [step for _, step in value.steps], {})
        if isinstance(value, BaseEstimator):
            given = _changed_parameters(value)
            if isinstance(value, ColumnTransformer):
                parts = [part[1:] for part in given.pop("transformers")]
                return self._call(make_column_transformer, parts, given)
            first = [given.pop(name) for name in _POSITIONAL if name in given]
            return self._call(type(value), first, given)
        if isinstance(value, attrgetter):
            return self._call(attrgetter, list(value.__reduce__()[1]), {})
        if isinstance(value, dict):
            items = [_after(f"{self.line(k)}: ", self._written(v)) for k, v in value.items()]
            return _Brackets("{", items, "}")
        if isinstance(value, list | tuple):
            opening, closing = "[]" if isinstance(value, list) else "()"
            return _Brackets(opening, [*map(self._written, value)], closing)
        return self._name(value) if callable(value) else _literal(value)

    def _call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> _Brackets:
        named = (
            self._instead.get(name) or _after(f"{name}=", self._written(value))
            for name, value in keywords.items()
        )
        return _Brackets(f"{self._name(function)}(", [*map(self._written, arguments), *named], ")")

    def _name(self, function: Any) -> str:
        name: str = function.__name__
        if function is str:
            return name
        for prefix, namespace in _NAMESPACES.items():
            if getattr(namespace, name, None) is function:
                if statement := _IMPORTS.get(prefix[:2]):
                    self._modules.add(statement)
                return f"{prefix}.{name}"
        module = function.__module__.partition("._")[0]
        assert getattr(sys.modules[module], name) is function
        self._names[module].add(name)
        return name


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    defaults = inspect.signature(type(estimator)).parameters
    given = {name: getattr(estimator, name) for name in defaults}
    return {name: v for name, v in given.items() if repr(v) != repr(defaults[name].default)}


def _literal(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    if isinstance(value, str) and "\\" in value and value.isprintable():
        return f"r'{value}'" if "'" not in value and not value.endswith("\\") else repr(value)
    return repr(value)


def _after(prefix: str, written: _Brackets | str) -> _Brackets | str:
    if isinstance(written, str):
        return prefix + written
    return _Brackets(prefix + written.opening, written.parts, written.closing)


def _lines(written: _Brackets | str, indent: str, end: str = "") -> list[str]:
    """On one line if it fits; else a part to a line, or as many as fit where all are simple."""
    whole = f"{indent}{written}{end}"
    if isinstance(written, str) or len(whole) <= WIDTH:
        return [whole]
    inner: list[str] = []
    simple = all(isinstance(part, str) for part in written.parts)
    for part in written.parts:
        if simple and inner and len(f"{inner[-1]} {part},") <= WIDTH:
            inner[-1] += f" {part},"
        else:
            inner += _lines(part, indent + _INDENT, ",")
    return [indent + written.opening, *inner, indent + written.closing + end]
