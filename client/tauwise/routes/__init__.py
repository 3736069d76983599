"""What a server and `InProcess` both answer. It needs the solver, and knows no web framework."""
