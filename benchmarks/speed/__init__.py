"""Every feature, through every interface, as a ratio to a baseline timed in the same run."""
