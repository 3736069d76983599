"""Compiled: from two classes' held-out scores to a threshold, its errors and their intervals.

Scores rise toward the minority here. Every fitted number comes in as an argument.
"""
