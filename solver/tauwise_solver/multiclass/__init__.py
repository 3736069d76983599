"""Multinomial logistic regression on Gaussian classes, in the proportional limit."""
