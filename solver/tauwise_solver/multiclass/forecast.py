"""From a K-class question to its answer."""

from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.multiclass.question import FittedQuestion, MulticlassQuestion


def forecast_multiclass(question: MulticlassQuestion | FittedQuestion) -> MulticlassForecast:
    # These need SciPy, which is slow to import, and a starting server should not wait for it.
    if isinstance(question, FittedQuestion):
        from tauwise_solver.multiclass.fitted import forecast_fitted

        return forecast_fitted(question)
    from tauwise_solver.multiclass.unfitted import forecast_unfitted

    return forecast_unfitted(question)
