"""Rational functions, recurrences, their certified solutions, and those solutions at large N."""
