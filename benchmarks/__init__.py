"""Speed and quality targets, each measured beside its baseline in the same run."""
