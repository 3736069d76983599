"""Shamir's limits for interpolating predictors ("The implicit bias of benign overfitting")."""
