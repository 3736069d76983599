"""Summarise a dataset and ask a tauwise service about it."""

from tauwise._errors import DataError, TauwiseError
from tauwise._summarize import summarize

__all__ = ["DataError", "TauwiseError", "summarize"]
