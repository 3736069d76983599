"""A model of two classes at the prevalence that its unlabelled scores show."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import bdtrik, expit, logit

from tauwise._typing import Array
from tauwise.scored.mixture import EDGES, Mixture
from tauwise_solver.answers.abstention import Abstention
from tauwise_solver.answers.estimate import counted
from tauwise_solver.answers.recommendation import Errors, Recommendation, Threshold
from tauwise_solver.caveats import Caveat
from tauwise_solver.estimation.estimate import estimate
from tauwise_solver.estimation.held_out import held_out_scores
from tauwise_solver.objectives import criterion_of
from tauwise_solver.questions.recommend import recommend_for_scores
from tauwise_solver.study import Objective, ScoresStudy

_OPEN = 1e-12, 1 - 1e-12


class LiveModel:
    def __init__(self, asked: ScoresStudy, scores: Array) -> None:
        self.summary, self.scores = asked.dataset, np.sort(scores)
        self.held_out, curves = held_out_scores(self.summary), np.empty((3, EDGES))
        estimate(self.held_out, Objective(), 0.5, curves)
        # The solver's margins rise toward the minority, and so do the scores times this sign.
        self.sign = 1 if self.summary.above == "minority" else -1
        self.margins, curves[0] = curves[0].copy(), self.sign * self.held_out.own_units(curves[0])
        self.signed_scores = curves[0]
        # For rows in time, a class's usual move from one period to the next counts as fewer rows.
        classes = self.summary.minority, self.summary.majority
        rows = np.array([1 / (1 / of.independent_rows + of.period_error**2) for of in classes])
        self.labelled = np.sort(np.concatenate([of.scores for of in classes]))
        overfit = self.held_out.uncertainty.overfit
        self.mixture = Mixture.of(curves, self.sign * self.scores, rows, overfit)

        # A precision is harder to keep where positive rows are fewer, and a budget where more.
        objective, level = asked.objective, asked.objective.confidence
        level = {"precision": 1 - level, "flag_rate": level}.get(objective.kind, 0.5)
        shares = self.mixture.prevalence([0.5, 0.05, 0.95, objective.positive_share(level)])
        *self.shares, self.cautious_share = shares.clip(1e-9, 1 - 1e-9).tolist()
        self.objective = replace(objective, prevalence=self.shares[0])
        self.flags_above = objective.positive == self.summary.above

    def errors_at(self, threshold: float) -> Errors:
        """The flag rate is counted in the new rows, and the rest is forecast."""
        signed = self.sign * self._clear_of_ties(threshold)
        shift = [[np.interp(signed, self.signed_scores, self.margins)], [0]]
        known = self.held_out
        moved = replace(known, minority=known.minority - shift, majority=known.majority - shift)
        plain = replace(self.objective, confidence=0.5)
        errors = estimate(moved, plain, self.shares[0]).as_trained
        assert errors.interval, "scores always give one"
        below = self.scores.searchsorted(threshold, "right") / len(self.scores)
        flagged = counted(1 - below if self.flags_above else below, len(self.scores))
        errors.flag_rate, errors.interval.flag_rate = flagged.value, (flagged.low, flagged.high)
        if self.objective.kind == "flag_rate":
            errors.objective = flagged.value
        if not flagged.value and np.all((self.labelled > threshold) != self.flags_above):
            errors.precision = errors.interval.precision = None  # no row has ever been flagged
        if errors.precision and errors.interval.precision:
            # The log-odds of the precision are those of the prevalence, plus a term of the model's.
            value, *limits = logit(np.clip([errors.precision, *errors.interval.precision], *_OPEN))
            share, *others = logit([self.objective.positive_share(each) for each in self.shares])
            reach = np.hypot(limits - value, np.sort(others) - share) * [-1, 1]
            low, high = expit(value + reach).tolist()
            errors.interval.precision = min(low, errors.precision), max(high, errors.precision)
        return errors

    def recommendation(self) -> tuple[Threshold, Abstention | None, list[Caveat]]:
        if self.objective.kind == "flag_rate" and (found := self._within_budget()):
            return found, None, []
        best = self._advice_at(self.cautious_share)
        threshold = best.recommended.threshold
        if (value := threshold.value) is not None and threshold.interval:
            criteria = {criterion_of(self.objective, share) for share in self.shares}
            others = map(self._advice_at, self.shares[1:]) if len(criteria) > 1 else [best, best]
            # At a limit of the prevalence, the best threshold may lie beyond all scores.
            values = np.array([each.recommended.threshold.value for each in others], float)
            ends = np.sort(self.sign * self.signed_scores[[0, -1]])
            outward = ends[int(self.sign > 0)]
            values = np.where(np.isnan(values), [outward, ends.sum() - outward], values)
            reach = np.hypot(np.subtract(threshold.interval, value), np.sort(values) - value)
            low, high = np.clip(value + reach * [-1, 1], *ends).tolist()
            threshold.interval = min(low, value), max(high, value)
            threshold.errors = self.errors_at(value)
        return threshold, best.abstention, best.warnings

    def _clear_of_ties(self, threshold: float) -> float:
        """A threshold that decides alike, halfway between the labelled scores, if either is tied.

        The smoothed curves would put some of the tied rows on its wrong side.
        """
        values, counts = np.unique(self.labelled, return_counts=True)
        above = values.searchsorted(threshold, "right")
        if counts[max(above - 1, 0) : above + 1].max() < 2:
            return threshold
        return float(np.r_[-np.inf, values, np.inf][above : above + 2].mean())

    def _advice_at(self, share: float) -> Recommendation:
        objective = replace(self.objective, prevalence=share)
        return recommend_for_scores(ScoresStudy(self.summary, objective))

    def _within_budget(self) -> Threshold | None:
        """A distribution-free tolerance limit (Wilks, 1941), unless the rows are too few for one.

        The score of rank k from the flagged end, counting from 0, keeps the budget if more than k
        of the rows fall within the budget's true share, and their number is binomial.
        """
        rows, budget = len(self.scores), self.objective.terms["at_most"]
        chances = [1 - self.objective.confidence, 0.05, 0.95]
        if (1 - budget) ** rows > chances[0]:
            return None
        # A score on the threshold goes to the class below it.
        ranked = self.scores[::-1] if self.flags_above else np.nextafter(self.scores, -math.inf)
        ranks = bdtrik(chances, rows, min(budget, _OPEN[1]))
        value, *limits = np.interp(ranks, np.arange(rows), ranked).tolist()
        interval = min(value, *limits), max(value, *limits)
        return Threshold(value, self.summary.above, None, interval, self.errors_at(value))
