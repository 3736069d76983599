"""What runs the solver: caches, jobs, settings and the command line."""
