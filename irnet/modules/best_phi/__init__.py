"""The method `phi`: the best Φ that a search reaches."""
