"""The questions that take a score for each row: a threshold, monitoring and a comparison."""
