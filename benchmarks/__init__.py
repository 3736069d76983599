"""Measurements of accuracy and speed. Each module runs with `python -m`."""
