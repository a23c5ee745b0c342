"""Local search for a partition, which the methods share."""
