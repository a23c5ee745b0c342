"""Make certificates. Nothing here is trusted: it may guess, and it works in floats."""
