"""The body that asks for the phase of a vanishing minority."""

from typing import Annotated

from pydantic import Field

from tauwise_solver.cost import CostClass
from tauwise_solver.questions.high_imbalance import Exponents
from tauwise_solver.requests.base import Request, contradiction, missing
from tauwise_solver.requests.dataset import DatasetInput
from tauwise_solver.study import Dataset, Proportions

Exponent = Annotated[float, Field(ge=-100, le=100)]


class HighImbalanceRequest(Request):
    """The exponents `a`, `b` and `c`, or a dataset to take them from."""

    a: Exponent | None = None
    """The minority's share falls as d^−a."""
    b: Exponent | None = None
    """The squared signal grows as d^b."""
    c: Exponent | None = None
    """The number of rows grows as d^(c+1)."""
    dataset: DatasetInput | None = None
    """As in /v1/recommend, with `n` and `d` rather than `delta`."""

    def question(self) -> Exponents | Dataset:
        exponents = {"a": self.a, "b": self.b, "c": self.c}
        if self.dataset is None:
            if self.a is None or self.b is None or self.c is None:
                absent = next(name for name, value in exponents.items() if value is None)
                raise missing(absent, "Give all of `a`, `b` and `c`, or a `dataset`.")
            return Exponents(self.a, self.b, self.c)
        if any(value is not None for value in exponents.values()):
            raise contradiction("dataset", "Give `a`, `b` and `c`, or a `dataset`, not both.")
        dataset = self.dataset.dataset()
        if isinstance(dataset, Proportions):
            raise missing("dataset.d", "The exponents are powers of d. Give `n` and `d`.")
        return dataset


def cost_class(question: Exponents | Dataset) -> CostClass:
    return CostClass.INLINE if isinstance(question, Exponents) else CostClass.LIGHT
