"""The exact theory of two classes, as scalar Python that numba compiles into `solve_batch`."""
