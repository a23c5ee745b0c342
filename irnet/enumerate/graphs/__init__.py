"""The tuned enumerator for rule (a) with several links, on NumPy arrays of small graphs."""
