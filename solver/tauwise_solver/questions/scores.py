"""The threshold and the probabilities for a model that is known by its held-out scores."""

from dataclasses import dataclass

from tauwise_solver.answers.recommendation import Caveat, Recommendation, Recommended, Scores
from tauwise_solver.estimation.held_out import evidence_of, moments_of
from tauwise_solver.estimation.reading import Evidence, Reading, read_evidence
from tauwise_solver.estimation.reading_caveats import reading_caveats
from tauwise_solver.objectives import resolved
from tauwise_solver.questions import calibration as of_study
from tauwise_solver.questions.calibration import Calibration
from tauwise_solver.questions.caveats import FEW_MINORITY_ROWS, objective_caveats
from tauwise_solver.questions.recommend import recommend as recommend_for_study
from tauwise_solver.study import Objective, Study
from tauwise_solver.summaries import HeldOutScores

_FEW_ROWS = Caveat(
    "few_minority_rows",
    f"With fewer than {FEW_MINORITY_ROWS} independent minority rows, the threshold is rough and "
    "the errors may be far from this forecast. Go by the intervals.",
)


@dataclass
class ScoresStudy:
    """A fitted model, judged by an objective."""

    dataset: HeldOutScores
    objective: Objective

    @property
    def prevalence(self) -> float:
        return self.objective.prevalence or self.dataset.prevalence


def recommend(study: Study | ScoresStudy) -> Recommendation:
    if isinstance(study, Study):
        return recommend_for_study(study)
    evidence = evidence_of(study.dataset)
    reading = read_evidence(evidence, study.objective, study.prevalence)
    return Recommendation(
        regime=None,
        separability_threshold=None,
        learner=None,
        objective=resolved(study.objective, study.prevalence),
        parameters=None,
        scores=Scores(moments_of(study.dataset.minority), moments_of(study.dataset.majority)),
        auc=reading.auc,
        errors=reading.as_trained,
        recommended=Recommended(None, reading.threshold, None),
        warnings=_warnings(study, evidence, reading),
    )


def calibration(study: Study | ScoresStudy) -> Calibration:
    if isinstance(study, Study):
        return of_study.calibration(study)
    evidence = evidence_of(study.dataset)
    answer, reading = of_study.calibration_of(evidence, study.objective, study.prevalence)
    answer.warnings = _warnings(study, evidence, reading)
    return answer


def _warnings(study: ScoresStudy, evidence: Evidence, reading: Reading) -> list[Caveat]:
    found = [_FEW_ROWS] if evidence.rows[0] < FEW_MINORITY_ROWS - 1e-6 else []
    found += objective_caveats(study.objective, reading.threshold.errors)
    return found + reading_caveats(evidence, reading, study.objective, study.prevalence)
