"""The method `exact`: the greatest Φ of a small graph."""
