"""Give many fits to one profile the thresholds and errors that a single question would get."""

from dataclasses import replace

import numpy as np

from tauwise_solver.estimation.profiled import evidence_of
from tauwise_solver.estimation.reading import read_evidence
from tauwise_solver.kernel.fit import Decision, read, write
from tauwise_solver.kernel.problem import Array
from tauwise_solver.questions.calibration import calibration_of_fit
from tauwise_solver.study import Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import may_collapse, prevalence_of, resolved_learner
from tauwise_solver.theory.miscalibration import Miscalibration
from tauwise_solver.theory.population import Population

READING_SECONDS = 3e-4
"""About what each fit costs."""


def overrule(
    rows: Array,
    study: Study,
    population: Population,
    columns: dict[str, Array],
    with_calibration: bool = False,
) -> dict[str, Array]:
    """Rewrite the decisions in the kernel's `rows`, which `columns` gave.

    Returns the columns of a sweep that the rows have no place for.
    """
    profile = study.dataset
    assert isinstance(profile, Profile)
    metrics = [(prefix, name) for prefix in ("", "rebalanced_") for name in Miscalibration._fields]
    names = ["auc", *(prefix + name for prefix, name in metrics if with_calibration)]
    found = np.full((len(names), len(rows)), np.nan)
    for i, row in enumerate(rows):
        fit, at = read(row.tolist()), {name: float(column[i]) for name, column in columns.items()}
        if fit.status:
            continue
        grown = replace(population, n_minority=at["n_minority"], n_majority=at["n_majority"])
        asked = replace(study.learner, tau=fit.tau, C=at.get("C", study.learner.C))
        learner = resolved_learner(grown, asked, fit)
        # The quantiles say nothing of other features.
        same = at["dimension_factor"] == at["signal_factor"] == 1
        evidence = evidence_of(
            profile if same else replace(profile, quantiles=None),
            fit,
            learner,
            same and may_collapse(grown, learner),
            trained_on=(grown.n_minority, grown.n_majority),
        )
        prevalence = prevalence_of(grown, study.objective)
        if with_calibration:
            signal = population.mahalanobis_signal * at["signal_factor"]
            both, reading = calibration_of_fit(evidence, fit, signal, study.objective, prevalence)
            found[1:, i] = [
                getattr(both.rebalanced if prefix else both.as_trained, name)
                for prefix, name in metrics
            ]
        else:
            reading = read_evidence(evidence, study.objective, prevalence)
        at_zero, at_threshold = (
            Decision(
                cut - fit.scores.midpoint, errors.minority, errors.majority, own.objective_value
            )
            for cut, errors, own in (
                (0.0, reading.as_trained, fit.at_zero),
                (reading.margin, reading.threshold.errors, fit.at_threshold),
            )
        )
        write(fit._replace(at_zero=at_zero, at_threshold=at_threshold), row)
        found[0, i] = reading.auc
    return dict(zip(names, found, strict=True))
