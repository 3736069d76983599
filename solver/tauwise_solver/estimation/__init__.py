"""From a real dataset's profile to a population, and to the uncertainty of its forecasts."""
