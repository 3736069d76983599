"""The evidence for a fitted classifier, as a reviewer would read it."""
