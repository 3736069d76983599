"""Many classes or labels at once: their summaries, at a cost that all of them share."""
