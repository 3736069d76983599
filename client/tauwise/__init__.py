"""Summarise a dataset and ask a tauwise service about it."""
