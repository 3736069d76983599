"""The pair in which everything about two classes comes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PerClass:
    """One number for each class."""

    minority: float
    majority: float
