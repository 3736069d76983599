"""The errors within each subgroup, counted on the held-out scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from tauwise._errors import DataError
from tauwise._typing import Array, Codes, Json
from tauwise._warnings import caveat
from tauwise.constants import CONSTANTS
from tauwise.data.dependence import correlation_within, variance_of_means
from tauwise.data.groups import renumbered
from tauwise.data.labels import distinct, is_missing, one_per_row
from tauwise.data.times import periods_of
from tauwise.held_out.calibration import balanced
from tauwise.held_out.rows import HeldOutRows
from tauwise.results.display import MEASURES, Lines, percent
from tauwise.results.records import Expected, estimate

MOST_SUBGROUPS = 1000
NO_SUBGROUP = "(missing)"
# Numbers of more values than this are a measurement, and not the codes of subgroups.
_MOST_CODES = 50


class Subgroup(Expected):
    """An estimate is None in each part where the subgroup has no row to show it."""

    rows: int
    positives: int | None


@dataclass(frozen=True)
class Subgroups:
    names: list[Any]
    of_row: Codes
    rows: HeldOutRows
    """With weights that give each class its share in deployment, and periods for times."""
    positive: int | None
    """The positive class's place; None for more than two classes."""

    @classmethod
    def of(cls, by: Any, rows: HeldOutRows, positive: int | None) -> "Subgroups":
        names, of_row = _named(one_per_row(by, len(rows.labels), "by"))
        known = np.flatnonzero(rows.counts_for)
        if rows.time is not None and np.ptp(rows.time):
            rows = replace(
                rows, time=periods_of(rows.time, rows.labels.clip(0), rows.counts_for > 0)
            )
        return cls(names, of_row[known], rows.take(known), positive)

    def measured(self, tail: float = 0.05) -> dict[Any, Subgroup]:
        """Each end of an interval is passed with the chance `tail`."""
        rows, count, z = self.rows, len(self.names), -float(ndtri(tail))
        predicted, positives = rows.predicted, [None] * count
        if self.positive is None:
            # Each class that a subgroup has counts equally in it.
            cells = renumbered(self.of_row * (rows.labels.max() + 1) + rows.labels)
            even = replace(rows, weights=balanced(rows.counts_for, cells))
            wrong = predicted != rows.labels
            measures = {"balanced_error": _shares(wrong, self.of_row, count, even, z)}
        else:
            flagged, positive = predicted == self.positive, rows.labels == self.positive
            positives = np.bincount(self.of_row[positive], minlength=count).tolist()
            measures = {
                name: _shares(hits[among], self.of_row[among], count, rows.take(among), z)
                for name, hits, among in (
                    ("recall", flagged, positive),
                    ("false_positive_rate", flagged, ~positive),
                    ("precision", positive, flagged),
                    ("flag_rate", flagged, np.ones_like(flagged)),
                )
            }
            errors = np.array([1 - measures["recall"][[0, 2, 1]], measures["false_positive_rate"]])
            # The distances to the limits add in quadrature (MOVER: Zou and Donner, 2008).
            distances = np.hypot(*(errors - errors[:, :1])) * [[0], [-1], [1]]
            measures["balanced_error"] = (errors[:, 0].sum(axis=0) + distances) / 2
        sizes = np.bincount(self.of_row, minlength=count).tolist()
        return {
            name: Subgroup(
                dict.fromkeys(Expected.__annotations__)
                | {measure: _estimate(*values[:, k]) for measure, values in measures.items()},
                rows=sizes[k],
                positives=positives[k],
            )
            for k, name in enumerate(self.names)
        }

    def warnings(self, objective: Json, recall: float) -> list[Json]:
        """Where the objective's bound clearly fails, or the model clearly finds far fewer of the
        positives than its `recall` says. The test allows for the number of subgroups."""
        tests = {"recall": ("subgroup_missed", CONSTANTS.fair_share_of_recall * recall)}
        if objective.get("kind") in ("recall", "precision", "false_positive_rate"):
            bound = objective["at_least" if "at_least" in objective else "at_most"]
            tests[objective["kind"]] = "subgroup_breaks_bound", bound
        shown, strict, found = self.measured(), self.measured(0.05 / len(self.names)), []
        for measure, (code, bound) in tests.items():
            for name, subgroup in strict.items():
                _, low, high = subgroup[measure].values()
                if low is not None and (low > bound if "false" in measure else high < bound):
                    facts = {"measure": measure.replace("_", " "), "overall": recall}
                    value = percent(shown[name][measure])
                    found.append(caveat(code, name=name, value=value, bound=bound, **facts))
        return found


def subgroup_lines(subgroups: Json, measures: int, shown: Callable[[Any], str]) -> Lines:
    """A table of the first few `measures`, with a heading if there are any subgroups."""
    names = list(MEASURES)[:measures]
    lines = [
        [
            NO_SUBGROUP if key in (None, NO_SUBGROUP) else shown(key),
            f"{own['rows']:,}",
            *(percent(own[n]) for n in names),
        ]
        for key, own in subgroups.items()
    ]
    return lines and [["Subgroup", "Rows", *(MEASURES[name] for name in names)], *lines]


def _named(values: Array) -> tuple[list[Any], Codes]:
    """The subgroups in order, and each row's. Missing values are one, whose name is None."""
    found, codes = distinct(values.astype("datetime64[s]") if values.dtype.kind == "M" else values)
    found = [None if is_missing(each) else each for each in found]
    names = set(found) - {None}
    if len(names) > _MOST_CODES and all(isinstance(each, int | float) for each in names):
        numbers = np.array(found, dtype=float)
        edges = np.nanquantile(numbers[codes], [0.25, 0.5, 0.75], method="lower")
        edges = np.unique(edges)
        ranges = [f"up to {edges[0]:g}", *(f"over {edge:g}" for edge in edges)]
        for k, edge in enumerate(edges[1:], 1):
            ranges[k] += f", up to {edge:g}"
        found = [None if np.isnan(x) else ranges[edges.searchsorted(x)] for x in numbers]
        ordered: list[Any] = ranges
    elif len(names) > MOST_SUBGROUPS:
        message = f"`by` has {len(names):,} values. Merge some, to have {MOST_SUBGROUPS:,} at most."
        raise DataError("too_many_classes", "by", message)
    else:
        ordered = sorted(
            names, key=lambda name: (0, name) if isinstance(name, int | float) else (1, str(name))
        )
    ordered += [None] * (None in found)
    places = {name: place for place, name in enumerate(ordered)}
    return ordered, np.array([places[each] for each in found])[codes]


def _shares(hits: Array, cells: Codes, count: int, rows: HeldOutRows, z: float) -> Array:
    """(3, count) Each cell's share of hits, and the ends of Wilson's interval for as many
    independent rows as its own are worth. They are NaN for an empty cell."""
    found, weights = np.full((3, count), np.nan), rows.counts_for
    if not len(hits):
        return found
    filled, cells = np.unique(cells, return_inverse=True)
    share = np.bincount(cells, hits * weights) / np.bincount(cells, weights)
    variance = variance_of_means(1.0 * hits, cells, weights, rows.copies, rows.groups, rows.time)
    if rows.time is not None:
        variance += correlation_within(1.0 * hits, cells, rows.time) / CONSTANTS.periods_ahead
    step = z**2 * CONSTANTS.held_out_inflation * variance
    reach = np.sqrt(step * share * (1 - share) + step**2 / 4)
    found[:, filled] = share, *(share + step / 2 + np.array([-reach, reach])) / (1 + step)
    return found.clip(0, 1)


def _estimate(value: float, low: float, high: float) -> Any:
    if np.isnan(value):
        return estimate(None)
    return estimate(float(value), (float(min(low, value)), float(max(high, value))))
