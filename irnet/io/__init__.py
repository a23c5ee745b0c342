"""Graph files and tables of numbers, read and written."""

lazy from irnet.io import network, reading, writing

__all__ = ["network", "reading", "writing"]
