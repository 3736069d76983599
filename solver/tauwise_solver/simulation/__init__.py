"""Checks a forecast by experiment: draws Gaussian datasets and really fits the learner."""
