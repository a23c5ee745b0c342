"""Nested groups of modules."""
