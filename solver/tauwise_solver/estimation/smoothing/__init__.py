"""Compiled: from two classes' held-out scores to a threshold, its errors and their intervals.

Scores rise toward the minority here. A `side` is 0 for the minority and 1 for the majority.
"""
