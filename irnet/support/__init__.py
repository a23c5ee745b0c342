"""Plumbing that knows nothing of networks: compiling, numbers, files, workers and progress."""
