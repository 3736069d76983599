"""Summarise a dataset and ask a tauwise service about it."""

from tauwise import spark
from tauwise._client import Client, InProcess
from tauwise._compare import compare
from tauwise._errors import (
    DataError,
    RequestRefused,
    ServiceError,
    TauwiseError,
    UnsupportedEstimator,
)
from tauwise.profile.batches import summarize_batches
from tauwise.results.answers import Answer
from tauwise.summary.summarize import summarize, summarize_scores

__version__ = "0.3.0"
__all__ = [
    "Answer",
    "Client",
    "DataError",
    "InProcess",
    "RequestRefused",
    "ServiceError",
    "TauwiseError",
    "UnsupportedEstimator",
    "compare",
    "spark",
    "summarize",
    "summarize_batches",
    "summarize_scores",
]
