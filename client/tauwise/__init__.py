"""Summarise a dataset and ask a tauwise service about it."""

from tauwise._client import Client, InProcess
from tauwise._errors import (
    DataError,
    RequestRefused,
    ServiceError,
    TauwiseError,
    UnsupportedEstimator,
)
from tauwise.summary.summarize import summarize

__all__ = [
    "Client",
    "DataError",
    "InProcess",
    "RequestRefused",
    "ServiceError",
    "TauwiseError",
    "UnsupportedEstimator",
    "summarize",
]
