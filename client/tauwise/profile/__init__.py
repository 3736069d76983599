"""The profile of a dataset: statistics of its features, from which any learner is forecast."""
