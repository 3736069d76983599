"""Real datasets, as the client summarises them."""

from dataclasses import dataclass

from tauwise_solver.per_class import PerClass


@dataclass(frozen=True)
class Profile:
    """A real dataset's statistics along a grid of ridge values t, from `tauwise.summarize`."""

    n_minority: int
    n_majority: int
    d: int
    rank: int
    trace: float
    copies_minority: float
    copies_majority: float
    ridge: tuple[float, ...]
    separation: tuple[float, ...]
    df_minority: tuple[float, ...]
    df_majority: tuple[float, ...]
    variance_minority: tuple[float, ...]
    variance_majority: tuple[float, ...]
    skewness_minority: tuple[float, ...]
    skewness_majority: tuple[float, ...]
    kurtosis_minority: tuple[float, ...]
    kurtosis_majority: tuple[float, ...]

    @property
    def n(self) -> int:
        return self.n_minority + self.n_majority

    @property
    def distinct_rows(self) -> PerClass:
        """Without the copies. A few discrete features repeat by nature, and in both classes."""
        if self.rank < 30 and min(self.copies_minority, self.copies_majority) > 0.2:
            return PerClass(self.n_minority, self.n_majority)
        return PerClass(
            max(self.n_minority * (1 - self.copies_minority), 1),
            max(self.n_majority * (1 - self.copies_majority), 1),
        )
