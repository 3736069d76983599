"""/v1/high-imbalance: the three phases of a vanishing minority."""

from typing import Annotated

from pydantic import Field

from tauwise_api.route import QuestionRoute
from tauwise_service.charts.drawing import figures
from tauwise_service.charts.planes import phase_diagram
from tauwise_service.executors import CostClass
from tauwise_solver.questions.high_imbalance import (
    Exponents,
    HighImbalance,
    HighImbalanceQuestion,
    find_phase,
)
from tauwise_solver.requests.base import Model, contradiction, missing
from tauwise_solver.requests.dataset import DatasetInput
from tauwise_solver.study import Isotropic

Exponent = Annotated[float, Field(ge=-100, le=100)]


class HighImbalanceRequest(Model):
    """The exponents `a`, `b` and `c`, or a dataset to take them from."""

    a: Exponent | None = None
    """The minority's share falls as d^−a."""
    b: Exponent | None = None
    """The squared signal grows as d^b."""
    c: Exponent | None = None
    """The number of rows grows as d^(c+1)."""
    dataset: DatasetInput | None = None
    """As in /v1/recommend, with `n` and `d` rather than `delta`."""

    def question(self) -> HighImbalanceQuestion:
        exponents = {"a": self.a, "b": self.b, "c": self.c}
        if self.dataset is None:
            if self.a is None or self.b is None or self.c is None:
                absent = next(name for name, value in exponents.items() if value is None)
                raise missing(absent, "Give all of `a`, `b` and `c`, or a `dataset`.")
            return HighImbalanceQuestion(Exponents(self.a, self.b, self.c))
        if any(value is not None for value in exponents.values()):
            raise contradiction("dataset", "Give `a`, `b` and `c`, or a `dataset`, not both.")
        dataset = self.dataset.dataset()
        if isinstance(dataset, Isotropic) and not dataset.counted:
            raise missing("dataset.d", "The exponents are powers of d. Give `n` and `d`.")
        return HighImbalanceQuestion(dataset)


def weigh(question: HighImbalanceQuestion) -> CostClass:
    return CostClass.INLINE if isinstance(question.subject, Exponents) else CostClass.LIGHT


ROUTES = [
    QuestionRoute(
        path="/v1/high-imbalance",
        summary="Tell whether margin rebalancing is needless, crucial or hopeless",
        description="""
            The phase of the max-margin classifier as the minority's share vanishes, with the
            range of τ that makes both errors vanish (theorem 1.3 of Lyu, Zhou and Zhong).

            Input outside the theorem's assumptions gets the warning `outside_assumptions`. So does
            a dataset that is not separable, or whose errors at its size are far from the limits.
        """,
        request=HighImbalanceRequest,
        answer=HighImbalance,
        solve=find_phase,
        representations=figures(phase_diagram),
        weight=weigh,
        examples={
            "Exponents": {"a": 0.5, "b": 0.3, "c": 0.1},
            "A dataset": {"dataset": {"n": 20000, "d": 10000, "n_minority": 100, "signal": 5}},
        },
    )
]
