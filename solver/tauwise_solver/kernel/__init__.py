"""The binary model as scalar Python, which numba compiles into one function: `advise.advise`."""
