"""From a summary of real data to a threshold, its errors and their intervals."""
