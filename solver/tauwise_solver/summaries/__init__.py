"""Real datasets as the library summarises them. Each model is both the format and the record.

Its method `dataset` checks what spans several fields, and gives the record that the solver uses.
"""
