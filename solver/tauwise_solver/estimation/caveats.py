"""What a caller should know about a forecast that rests on a profile."""

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.profiled import Shape
from tauwise_solver.summaries import Profile

_HEAVY_KURTOSIS, _CLUSTERED_KURTOSIS = 4.0, -1.0
_ROWS_TO_SEE_CLUSTERS = 50
_NOTICEABLY_REPEATED = 0.3

_NOT_GAUSSIAN = Caveat(
    "not_gaussian",
    "The scores of a class have heavy tails or fall into clusters, which makes a model's scores "
    "hard to foresee, so the intervals are widened. Fit the model and summarise with `model=` for "
    "a surer answer, and look for outliers, or for features that need a logarithm.",
)
_REPEATED_ROWS = Caveat(
    "repeated_rows",
    "Many rows are copies or mixtures of others, as after oversampling. The classes then look "
    "further apart than new rows will, so the forecast may be far too hopeful. Summarise and train "
    "on the original rows, with class weights if need be.",
)


def profile_caveats(profile: Profile, shape: Shape) -> list[Caveat]:
    found = []
    if any(
        excess > _HEAVY_KURTOSIS or (excess < _CLUSTERED_KURTOSIS and rows >= _ROWS_TO_SEE_CLUSTERS)
        for excess, rows in zip(
            shape.kurtosis, (profile.n_minority, profile.n_majority), strict=True
        )
    ):
        found.append(_NOT_GAUSSIAN)
    if max(shape.repeated) > _NOTICEABLY_REPEATED:
        found.append(_REPEATED_ROWS)
    return found
